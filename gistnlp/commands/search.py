"""`gistnlp search`."""

import argparse
import json
import math
import sys
from typing import TYPE_CHECKING, Any

from gistnlp.commands.options import Commands, add_color, add_command, add_device, positive, wants_color
from gistnlp.display import printable, shading

if TYPE_CHECKING:
    from gistnlp.gist import SearchHit


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "search", "find the passages that best answer a question", _run)
    parser.add_argument("question", metavar="QUESTION", help="in quotes")
    parser.add_argument("paths", metavar="PATH", nargs="+", help="a document, or a folder of them")
    parser.add_argument("--no-ignore", action="store_true", help="in folders, also read what .gitignore excludes")
    parser.add_argument("--top", type=positive, default=5, metavar="N", help="how many passages (default: 5)")
    parser.add_argument(
        "--candidates", type=positive, default=20, metavar="N", help="how many the detector ranks (default: 20)"
    )
    parser.add_argument("--format", choices=["text", "json"], default="text", help="json: one line a passage")
    add_color(parser)
    parser.add_argument("--model", metavar="DETECTOR", help="a detector to use in place of the bundled one")
    add_device(parser)


def _run(arguments: argparse.Namespace) -> int:
    from gistnlp.gist import Gist, SearchIndex, search

    gist = Gist.load(arguments.model, arguments.cuda_device)
    with SearchIndex(arguments.paths, no_ignore=arguments.no_ignore) as index:
        hits = search(arguments.question, index, arguments.top, gist=gist, candidates=arguments.candidates)
    in_color = wants_color(arguments.color)
    for hit in hits:
        print(json.dumps(_record(hit)) if arguments.format == "json" else _shown(hit, in_color))
    if not hits:
        print(printable(f"No passage shares a word or a subject with {arguments.question!r}."), file=sys.stderr)
    return 2 if index.problems else 0


def _record(hit: "SearchHit") -> dict[str, Any]:
    passage = hit.passage
    spans = [
        {"start": passage.start + start, "end": passage.start + end, "score": round(score, 6)}
        | passage.locate(start).as_dict()
        for start, end, score in hit.highlights
    ]
    place = {"file": passage.file, **passage.locate().as_dict(), "start": passage.start, "end": passage.end}
    return place | {"score": round(hit.score, 6), "text": passage.text, "spans": spans}


def _shown(hit: "SearchHit", in_color: bool) -> str:
    """A heading with the place of the best sentence, and then the passage."""
    text, best = hit.passage.text, max(hit.sentences, key=lambda sentence: sentence[2])
    marked = [
        {"text": text[start:end], "start": start, "end": end, "score": math.inf} for start, end, _ in hit.highlights
    ]
    heading = printable(f"{hit.passage.file}, {hit.passage.locate(best[0])} (score {100 * hit.score:.0f})")
    return f"==> {heading} <==\n{shading.for_terminal(text, marked if in_color else [])}\n"
