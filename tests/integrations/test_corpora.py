"""The manual's examples for large corpora. `.ci/corpora` installs what they need, and runs them."""

import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from gistnlp.gist import Gist
from tests.serving.support import example
from tests.support import ROOT, read_lines, write_lines


@pytest.fixture
def corpus():
    """Writes corpus.jsonl, and returns what each of its texts is shortened to."""
    text = (ROOT / "fixtures" / "texts" / "ferry.txt").read_text()
    texts = [text[start:] for start in range(0, 600, 100)]
    write_lines("corpus.jsonl", [{"id": number, "text": one} for number, one in enumerate(texts)])
    return Gist.load().compress(texts, ratio=0.3)


def run_script(code, **environment):
    Path("script.py").write_text(code)
    environment |= {"PYTHONPATH": os.pathsep.join([str(ROOT), *sys.path]), "HOME": os.getcwd(), "HF_HOME": os.getcwd()}
    done = subprocess.run([sys.executable, "script.py"], env=os.environ | environment, capture_output=True, timeout=240)
    assert done.returncode == 0, done.stderr.decode()


@pytest.mark.skipif(not find_spec("datasets"), reason="needs datasets")
def test_the_manuals_datasets_map_runs_as_shown(corpus):
    run_script(example("Hugging Face datasets"), HF_HUB_OFFLINE="1", HF_DATASETS_OFFLINE="1")
    assert [row["gist"] for row in read_lines("shortened.jsonl")] == corpus


@pytest.mark.skipif(not find_spec("ray"), reason="needs ray")
def test_the_manuals_ray_data_runs_as_shown(corpus):
    # Even with usage statistics off, Ray asks the cloud's metadata service where it is, unless this file says so.
    Path("ray_bootstrap_config.yaml").write_text(json.dumps({"provider": {"type": "local"}}))
    start = "import ray\nray.init('local', num_cpus=3, include_dashboard=False, object_store_memory=100_000_000)\n"
    on_loopback = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
    run_script(start + example("Ray Data"), **on_loopback)
    rows = [row for file in Path("shortened").iterdir() for row in read_lines(file)]
    assert [row["gist"] for row in sorted(rows, key=lambda row: row["id"])] == corpus
