import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

import gistnlp
from gistnlp.config import load_config, parse
from gistnlp.training import run
from gistnlp.training.experiment import Experiment
from gistnlp.training.settings import run_settings
from tests.support import ROOT, tiny

DOCS = ROOT / "docs"
PAGES = sorted(path.relative_to(DOCS).as_posix() for path in DOCS.rglob("*.md"))
TUTORIALS = ("guides/components.md", "guides/extending.md")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)


@pytest.mark.parametrize("page", ["../README.md", "../CONTRIBUTING.md", "../CHANGELOG.md", *PAGES])
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", (DOCS / page).read_text())
    assert [link for link in links if not ((DOCS / page).parent / link).exists()] == []


def test_every_page_is_listed():
    listed = re.findall(r"\]\(docs/([^)#]+)", (ROOT / "README.md").read_text())
    benchmarks = re.findall(r"\]\(([^)#]+)", (DOCS / "benchmarks/index.md").read_text())
    assert set(PAGES) - {*listed, *(f"benchmarks/{name}" for name in benchmarks)} == set()


def pages_with(language):
    """The pages with examples in a language, but for the tutorials, which have tests of their own."""
    return [page for page in PAGES if blocks(page, language) and page not in TUTORIALS]


@pytest.fixture
def small_runs(monkeypatch):
    """Every config trains with small layers on a few records."""
    monkeypatch.setattr(run, "run_settings", lambda *arguments: tiny(run_settings(*arguments), records=8))


@pytest.mark.parametrize("page", pages_with("sh"))
def test_commands_run_as_shown(page, command, small_runs, no_java):
    for line in "".join(blocks(page, "sh")).splitlines():
        name, *arguments = shlex.split(line, comments=True)[1:]
        if name == "prepare":  # It would download, so the sample stands in.
            shutil.copytree(
                ROOT / "fixtures" / {"visdial": "dialogues", "cnndm": "articles"}[arguments[0]], arguments[1]
            )
        else:
            status, _, errors = command(name, *arguments)
            assert status == 0, errors


@pytest.mark.parametrize("page", ["../README.md", "guides/formats.md"])
def test_commands_give_the_output_that_is_shown(page, command, small_runs, no_java):
    examples = "".join(blocks(page, "console")).split("$ bin/gistnlp ")[1:]
    assert len(examples) > 1
    for line, *shown in map(str.splitlines, examples):
        status, output, log = command(*shlex.split(line.replace("training_configs/", f"{ROOT}/training_configs/")))
        assert status == 0, log
        pattern = "".join(r"(?:.*\n)*" if one == "..." else re.escape(f"{one}\n") for one in shown)
        assert re.fullmatch(pattern, log + output), log + output


@pytest.mark.parametrize("page", pages_with("python"))
def test_python_runs_as_shown(page, trained, small_runs, no_java):
    shutil.copytree(trained, "runs/visdial")
    names = {}
    exec("".join(blocks(page, "python")), names)
    assert names.keys() > {"__builtins__"}


def test_the_files_of_the_equations_exist():
    paths = re.findall(r"`([\w/]+\.py)`", (DOCS / "reference/architecture.md").read_text())
    assert len(paths) > 12
    assert [path for path in paths if not (ROOT / "gistnlp" / path).exists()] == []


def test_the_overrides_for_dialogues_build_a_model(command):
    Path("glove.txt").write_text("is" + " 0.5" * 100 + "\n")
    examples = re.findall(r"`(\{.*\})` \|", (DOCS / "guides/dialogues.md").read_text())
    assert len(examples) > 4
    for overrides in examples:
        name = "baselines/pgn" if "coverage" in overrides else "dial2desc"
        assert command("train", name, "--dry-run", "-o", overrides)[0] == 0


def test_the_staged_trainer_is_valid():
    (trainer,) = blocks("guides/training.md", "jsonnet")
    Path("staged.jsonnet").write_text(f"{json.dumps(tiny('dial2desc'))} + {{{trainer}}}")
    schedule = parse(Experiment, load_config("staged.jsonnet")).construct().trainer
    assert [stage.epochs for stage in schedule.all_stages()] == [1, 5]


def test_the_config_with_an_encoder_trains():
    config = blocks("guides/pretrained.md", "jsonnet")[0]
    Path("encoder.jsonnet").write_text(config)
    assert gistnlp.train(tiny("encoder.jsonnet", records=8), "run")["best_validation_loss"] > 0
