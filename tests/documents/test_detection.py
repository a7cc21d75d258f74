"""Which format a text is taken for, and that each format bears any text."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gistnlp import Gist
from gistnlp.documents import Document, document_from_bytes
from gistnlp.errors import ConfigurationError
from tests.documents.samples import sample

KINDS = {"log": "line", "columns": "line", "code": "source", "yaml": "source", "diff": "source", "table": "record"}
KINDS |= {"tree": "value", "chat": "turn", "mail": "header", "markdown": "heading"}


def first_kind(text, name=""):
    return Document.from_text(text, name).blocks[0].kind.name


@pytest.mark.parametrize("name", KINDS)
def test_the_content_shows_the_format(name):
    assert {first_kind(sample(name, seed)) for seed in range(8)} == {KINDS[name]}


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("src/a.py:3:import os\nsrc/a.py:9:    os.remove(path)\nsrc/b.py:1:import os\n", "line"),
        ("a.c: In function 'main':\na.c:2:5: error: unknown name\n    2 | int b = c;\n      |         ^\n", "line"),
        ("Jun  1 10:00:01 pier cron[12]: started\nJun  1 10:00:02 pier sshd[40]: closed\n" * 2, "line"),
        ("INFO: the gate is open\nERROR: the gate is shut\nINFO: the gate is open\nERROR: it is stuck\n", "line"),
        ("[10:02] ann: is it open\n[10:03] bo: not yet\n[10:04] ann: a pity\n", "turn"),
        ("ann: is it open\nbo: not yet\nann: a pity\nbo: try at noon\n", "turn"),
        ("The tide is out,\nthe boats lie still,\nthe gulls have gone,\nthe air is chill.\n", "prose"),
        ("Why does this fail?\n\n```\ndef f(x):\n    return x.y\n\nf(1)\n```\n", "prose"),
        ("Usage\n=====\n\nCall it::\n\n    x = f(1)\n    y = g(x)\n    z = h(y)\n", "heading"),
        ("# The pier's services\n#\n# Ask before you add one to it.\n\ntide  7/tcp\nbell  9/udp\n", "source"),
        (
            "# This is how long the gate stays open.\n# It is in seconds.\n#wait 30\n\n# Set it to one.\n#bell 1\n",
            "source",
        ),
        ("// The lamps are lit at dusk,\n// and put out at dawn.\nLamps::Timer on\n", "source"),
        ("FROM debian\nWORKDIR /pier\nCOPY gate.sh .\nEXPOSE 80\nCMD ./gate.sh\n", "source"),
        ("#1 [internal] load gate.sh\n#2 [1/2] WORKDIR /pier\n#2 DONE 0.1s\n#3 [2/2] RUN ./gate.sh\n" * 2, "line"),
        ("# The pier\n# Opening hours\n\nThe gate opens at six, and it is shut at dusk.\n", "heading"),
        ("# The pier\n# What to bring\n\n- rope\n- oars\n- a lamp\n", "heading"),
        ("# Subtest: gate\nok 1 - it opens at the top of the hour\n\nnot ok 2 - it is shut at dusk\n", "line"),
        ("test_gate (Pier)\nIt opens when the tide is in. ... ok\n" * 3, "line"),
        ("pier warn The gate is old, and you should use another one.\n" * 3, "line"),
        ("Boats:   12\nSeats:   480\nFuel:    900 l\nCrew:    31\nBerths:  4\n", "line"),
        ("[1] is cited first, and [2] after it.", "prose"),
    ],
)
def test_texts_that_resemble_another_format(text, kind):
    assert first_kind(text) == kind


def test_a_name_or_an_option_settles_the_format():
    text = "# Not a heading\nx = 1\n"
    assert (first_kind(text, "a.PY"), first_kind(text, "a.md"), first_kind(text, "a.log.1")) == (
        "source",
        "heading",
        "line",
    )
    assert {first_kind("# Build\n\nall: gate\n", name) for name in ("Makefile", "pier/CMakeLists.txt")} == {"source"}
    assert not document_from_bytes(text.encode(), "a.md", input_format="LOG").is_prose
    with pytest.raises(ConfigurationError, match="Did you mean 'json'"):
        Document.from_text(text, input_format="jsno")


def test_a_json_file_that_is_not_valid_is_read_as_lines_with_a_warning():
    document = Document.from_text('{\n  // The port.\n  "port": 80,\n}', "settings.json")
    assert len(document.blocks) == 4
    assert "not valid JSON" in document.warnings[0]
    assert not Document.from_text('{"a": 1}\n{"a": 2}\n', "events.json").warnings


def test_minified_json_that_was_cut_short_gives_the_part_that_answers():
    text = json.dumps([{"boat": f"b{number}", "seats": number} for number in range(300)], separators=(",", ":"))
    assert Gist.load().compress(text[:5000], words=1, question="Seats of b77?") == '…{"boat":"b77","seats":77},…'


SCRAPS = re.findall("[^ ]+", '{ } [ ] "a": 1, " , ; a,b - -x +y --- +++ @@ key: # def f(): > From: ERROR 10:00:00 $ é')
SCRAPS += [
    " ",
    "    ",
    "\t",
    "\n",
    "\n",
    "\n",
    "\n\n",
    "\r\n",
    "\r",
    "\x1b[0m",
    "@@ -1 +1 @@",
    "diff --git ",
    "\0",
    "\xa0",
]


@settings(max_examples=25)
@given(
    st.lists(st.sampled_from(SCRAPS), max_size=25).map("".join), st.integers(0, 9), st.sampled_from([None, "a key?"])
)
@pytest.mark.parametrize("name", [None, "lines", "code", "yaml", "diff", "csv", "json", "email"])
def test_any_text_in_any_format(name, text, words, question):
    document = Document.from_text(text, input_format=name)
    edges = [edge for block in document.blocks for edge in (block.start, block.end)]
    assert edges == sorted(edges)
    assert len(document.readable) == len(text) or document.places is not None
    assert len(Gist.load().compress(document, words=words, question=question).split()) <= words
