import json
import logging
import re
import subprocess
import sys
from pathlib import Path

import pytest

from gistnlp import progress
from gistnlp.commands.components import catalogue
from gistnlp.config.signatures import parameters_of
from tests.support import DIALOGUES, dialogue, read_lines, write_lines

TEST = DIALOGUES / "test.jsonl"


def test_help_imports_nothing_heavy():
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "gistnlp", "--help"], capture_output=True, text=True
    )
    assert "predict" in result.stdout
    assert not re.search(r"\b(torch|spacy|numpy|pydantic)\b", result.stderr)


def test_evaluate_and_predict_agree(trained, command, no_java):
    status, table, errors = command(
        "evaluate", trained, TEST, "--output-file", "m.json", "--predictions-output-file", "p.jsonl"
    )
    assert (status, "METEOR is left out" in errors) == (0, True)
    bleu = json.loads(Path("m.json").read_text())["bleu_4"]
    assert 0.5 < bleu <= 1
    assert re.search(rf"^bleu_4 +{100 * bleu:.1f}$", table, re.MULTILINE)
    assert command("predict", trained, TEST, "--output-file", "q.jsonl", "--silent")[:2] == (0, "")
    assert read_lines("p.jsonl") == read_lines("q.jsonl")


def test_a_fresh_python_predicts_from_standard_input_as_it_arrives(trained):
    arguments = [sys.executable, "-m", "gistnlp", "predict", trained, "-", "--batch-size", "1"]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        print(json.dumps({"id": 0} | dialogue("what color is the cat", "black")), file=process.stdin, flush=True)
        prediction = json.loads(process.stdout.readline())
    assert (process.returncode, prediction["id"], "black" in prediction["description"]) == (0, 0, True)


def test_a_failed_prediction_leaves_the_old_output(trained, command):
    Path("out.jsonl").write_text("old")
    write_lines("in.jsonl", [dialogue("a"), {"turns": "\x1b[2J"}])
    status, _, errors = command("predict", trained, "in.jsonl", "--output-file", "out.jsonl", "--batch-size", 1)
    assert (status, "in.jsonl, line 2" in errors, "\x1b" in errors) == (2, True, False)
    assert Path("out.jsonl").read_text() == "old"


def test_a_cut_dialogue_is_reported(trained, command):
    write_lines("in.jsonl", [dialogue("word " * 30)] * 2)
    limit = '{"dataset_reader.max_turn_tokens": 20}'
    assert "turn cut to 20 tokens (2)" in command("predict", trained, "in.jsonl", "--batch-size", 1, "-o", limit)[2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["predict", "RUN", "in.jsonl", "--output-file", "./in.jsonl"], "also another of this command's files"),
        (["predict", "RUN", "in.jsonl", "--predictor", "atention"], "Did you mean 'attention'"),
        (["predict", "RUN", "absent.jsonl"], "absent.jsonl: no such file"),
        (["predict", "RUN", "empty"], "no document in it"),
        (["predict", ".", "in.jsonl"], "has no model.tar.gz"),
        (["predict", "in.jsonl", "RUN"], "not a model.tar.gz"),
        (["evaluate", "RUN", "in.jsonl"], "field 'descriptions': it is missing"),
        (["train", "dial2desc", "--recover"], "needs -s"),
        (["train", "dial2desc", "--include-package", "absent"], "plugin 'absent'"),
        (["prepare", "visdail", "out"], "Did you mean 'visdial'"),
        (["components", "modle"], "Did you mean 'model'"),
    ],
)
def test_a_mistake_is_one_message_and_status_two(arguments, message, trained, command):
    write_lines("in.jsonl", [dialogue("a")])
    Path("empty").mkdir()
    status, output, errors = command(*(trained if word == "RUN" else word for word in arguments))
    assert (status, output) == (2, "")
    assert message in errors


def test_components_show_types_defaults_and_meanings(command):
    assert re.search(
        r"^attention +additive, bilinear, cosine, dot_product, linear, multi_head", command("components")[1], re.M
    )
    assert re.search(r"^gru +A GRU's state", command("components", "seq2seq_encoder")[1], re.M)
    described = command("components", "decoder", "transformer")[1]
    assert "num_attention_heads: int, default 8\n    How many heads" in described
    assert "input_dim: int, supplied for you" in described


def test_every_built_in_setting_has_a_meaning(command):
    unexplained = []
    for kind, components in catalogue().items():
        for name, constructor in components.items():
            if constructor.__module__.startswith("gistnlp."):
                assert command("components", kind, name)[0] == 0
                parameters = parameters_of(constructor).values()
                unexplained += [(name, one.name) for one in parameters if not one.meaning and one.name != "vocab"]
    assert unexplained == []


def test_progress_gives_throughput_and_time_left(monkeypatch, caplog):
    times = iter([0, 10, 40])
    monkeypatch.setattr(progress, "time", type("Clock", (), {"monotonic": lambda: next(times)}))
    with caplog.at_level(logging.INFO, "gistnlp"), progress.Progress("Epoch", 10, "tokens", done=2) as shown:
        shown.advance(1000)
        shown.advance(3000, lambda: "loss 1.5")
    assert caplog.messages == ["Epoch: 4/10, 100 tokens/s, loss 1.5, 0:02:00 left"]
