"""`gistnlp distill`."""

import argparse
import sys
from typing import Any

from gistnlp.commands.options import Commands, add_command, add_device, add_shard, positive
from gistnlp.errors import ConfigurationError


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "distill", "write a teacher's targets for a student to train on", _run)
    teachers = (
        "for texts: a summarizer's or a classifier's archive, summary_overlap, hf:NAME or classifier:NAME; "
        "for questions: marked_evidence, cross_encoder[:NAME] or extractive_qa[:NAME]; "
        "for a generator to learn from: outputs:ARCHIVE; or a teacher's settings as JSON"
    )
    parser.add_argument("teachers", nargs="+", metavar="TEACHER", help=teachers)
    parser.add_argument(
        "input", metavar="INPUT", help="JSON Lines or CSV of text (and summary), or JSON Lines of questions"
    )
    parser.add_argument("--output-file", required=True, metavar="F", help="where the soft targets go, as JSON Lines")
    parser.add_argument("--weights", metavar="W,W", help="how much each teacher counts, as in 3,1")
    parser.add_argument("--temperature", type=float, default=4.0, metavar="T", help="softens attention (default: 4)")
    parser.add_argument(
        "--mean", choices=["arithmetic", "geometric"], default="arithmetic", help="of steps and teachers"
    )
    parser.add_argument("--max-tokens", type=positive, default=400, metavar="N", help="of each text (default: 400)")
    parser.add_argument("--tokenizer", metavar="NAME", help="the student's, if it has its own: a name, or JSON")
    add_device(parser)
    add_shard(parser)


def _run(arguments: argparse.Namespace) -> None:
    from gistnlp.config import load_config
    from gistnlp.distillation import distill

    def name_or_settings(text: str) -> Any:
        return load_config({}, text) if text.lstrip().startswith("{") else text

    try:
        weights = [float(part) for part in arguments.weights.split(",")] if arguments.weights else None
    except ValueError:
        raise ConfigurationError(f"--weights is {arguments.weights!r}. Give numbers and commas, as in 3,1.") from None
    try:
        distill(
            list(map(name_or_settings, arguments.teachers)),
            arguments.input,
            arguments.output_file,
            weights=weights,
            temperature=arguments.temperature,
            mean=arguments.mean,
            max_tokens=arguments.max_tokens,
            tokenizer=name_or_settings(arguments.tokenizer or ""),
            cuda_device=arguments.cuda_device,
            shard=arguments.shard,
        )
    except KeyboardInterrupt:
        print("Stopped. Run the same command again to go on.", file=sys.stderr)
        raise
