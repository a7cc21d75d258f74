import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

from gistnlp.config import load_config, parse
from gistnlp.training._experiment import Experiment
from tests.support import ROOT, tiny

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("page", ["gist.md", "training.md", "classification.md", "questions.md"])
def test_commands_run_as_shown(page, command):
    lines = "".join(blocks(page, "sh")).splitlines()
    assert {command(*shlex.split(line, comments=True)[1:])[0] for line in lines} == {0}


@pytest.mark.parametrize(
    ("page", "name"), [("gist.md", "doc"), ("dialogues.md", "predictor"), ("classification.md", "Pooler")]
)
def test_python_runs_as_shown(page, name, trained):
    shutil.copytree(trained, "runs/visdial")
    names = {}
    exec("".join(blocks(page, "python")), names)
    assert names[name]


def test_the_overrides_for_dialogues_build_a_model(command):
    Path("glove.txt").write_text("is" + " 0.5" * 100 + "\n")
    examples = re.findall(r"`(\{.*\})` \|", (ROOT / "docs" / "dialogues.md").read_text())
    assert len(examples) > 4
    for overrides in examples:
        name = "baselines/pgn" if "coverage" in overrides else "dial2desc"
        assert command("train", name, "--dry-run", "-o", overrides)[0] == 0


def test_the_staged_trainer_is_valid():
    (trainer,) = blocks("training.md", "jsonnet")
    Path("staged.jsonnet").write_text(f"{json.dumps(tiny('dial2desc'))} + {{{trainer}}}")
    schedule = parse(Experiment, load_config("staged.jsonnet")).construct().trainer
    assert [stage.epochs for stage in schedule.all_stages()] == [1, 5]
