import re
import shlex
import subprocess
import sys
from pathlib import Path

from tests.support import ROOT


def test_a_format_a_language_and_a_scorer_are_added_as_the_tutorial_shows():
    page = (ROOT / "docs/guides/extending.md").read_text()
    for name, content in re.findall(r"Save this as `(.+?)`:\n\n```\w+\n(.*?)```", page, re.DOTALL):
        Path(name).write_text(content)
        assert content.count("\n") < 40
    examples = re.findall(r"```sh\n(.*?)\n```\n\n```text\n(.*?)```", page, re.DOTALL)
    assert len(examples) == 3
    for line, shown in examples:
        result = subprocess.run([sys.executable, "-m", *shlex.split(line)], capture_output=True, text=True)
        assert (result.stdout, result.stderr) == (shown, "")


def test_the_three_kinds_are_listed(command):
    listed = dict(line.split(None, 1) for line in command("components")[1].splitlines() if line)
    assert {"json", "pdf", "text"} <= set(listed["format"].split(", "))
    assert "en" in listed["language"].split(", ")
    assert {"lexical", "salience"} <= set(listed["scorer"].split(", "))
