import re
import subprocess
import sys
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gistnlp.documents import Document


def prose(text):
    return Document.from_text(text, input_format="text")


def outline(text):
    """Each block's kind, its text, and the index of its parent."""
    return [(one.kind.name, text[one.start : one.end], (*one.needs, None)[0]) for one in prose(text).blocks]


def kinds(text):
    return " ".join(kind for kind, _, _ in outline(text))


def pieces(text, name):
    return [text[start:end] for start, end in getattr(prose(text), name)]


GUIDE = """---
title: Kiln guide
---
# Kilns

<!-- Ask about
the old one. -->

While it fires, you must not:

- open the lid
  - not even briefly

  It cracks the pots.
- leave

```sh
kiln --stop

# now wait
```

| Cone | Heat |
| --- | --- |
| 6 | 1222 |

## Cooling

> Wait a day. Then
> look.

    kiln status

[manual]: https://example.org/kiln
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_markdown(line_end):
    expected = [
        ("heading", "# Kilns", None),
        ("prose", "While it fires, you must not:", None),
        ("item", "- open the lid", 1),
        ("item", "  - not even briefly", 2),
        ("prose", "  It cracks the pots.", 2),
        ("item", "- leave", 1),
        ("code", "```sh\nkiln --stop\n\n# now wait\n```", None),
        ("header", "| Cone | Heat |\n| --- | --- |", None),
        ("row", "| 6 | 1222 |", 7),
        ("heading", "## Cooling", None),
        ("prose", "> Wait a day. Then\n> look.", None),
        ("code", "    kiln status", 10),
    ]
    text = GUIDE.replace("\n", line_end)
    assert outline(text) == [(kind, part.replace("\n", line_end), parent) for kind, part, parent in expected]
    assert [block.heading for block in Document.from_text(text).blocks] == [None, *[0] * 9, 9, 9]


def test_a_contract():
    text = (
        "1. DEFINITIONS\nThe Boat is the vessel named above.\n\n2. Liability\n\n"
        "2.1 The Hirer shall not:\n(a) sail at night; or\n(b) carry:\n(i) fuel;\n(ii) animals.\n"
        "2.2 The Owner insures the Boat for the sum that is stated in clause\n4. That sum is final.\n"
    )
    assert [(kind, part.split()[0], parent) for kind, part, parent in outline(text)][:8] == [
        ("heading", "1.", None),
        ("prose", "The", None),
        ("heading", "2.", None),
        ("item", "2.1", None),
        ("item", "(a)", 3),
        ("item", "(b)", 3),
        ("item", "(i)", 5),
        ("item", "(ii)", 5),
    ]
    assert outline(text)[8][2] is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", ""),
        ("Ann: Is it dry?\nBo Lind: Not yet.\nIt rained.\nAnn: Pity.", "turn turn turn"),
        ("[10:02] ann: hello\n\n[10:03] bo: hi", "turn turn"),
        ("Note: it is hot.\n\nWarning: it is heavy.", "prose prose"),
        ("It is simple.\n\nReason: it was cheap.\n\nNobody minded.", "prose prose prose"),
        ("Usage\n~~~~~\n\nRun it::\n\n   go now\n\n   # twice\n\nThat is all.", "heading prose code prose"),
        ("He wrote:\n\n    The sea was calm (for once), and we\n    sailed at dawn.", "prose prose"),
        ("Type this:\n\n    total = add(1, 2)", "prose code"),
        ("The count of those who came that year rose to\n120. Nobody had expected it.", "prose"),
        ("1. Apples\n2. Pears\n\nBuy them at the market on Friday morning.", "item item prose"),
        ("Getting there\n\nThe ferry leaves the north quay every hour.", "heading prose"),
        ("```\nNever closed.\n\nMore prose.", "prose prose"),
        ("# Chat\n\n[Ann]: Yes\n\n[Bo]: No", "heading turn turn"),
        ("Name | Day\n--- | ---\nBees | Monday", "header row"),
    ],
)
def test_kinds(text, expected):
    assert kinds(text) == expected


def test_only_an_unfinished_line_or_a_warning_governs_a_list():
    assert outline("We met.\n\n- Ann came")[1][2] is None
    assert outline("Never\n- run\n- shout")[2][2] == 0
    assert outline("## What not to do\n\n- run")[1][2] == 0
    assert outline("## Steps\n\n- run")[1][2] is None


def test_a_marker_belongs_to_the_first_sentence():
    assert pieces("1. Unplug it. Wait.\n2. Plug it in.", "sentences") == ["1. Unplug it.", "Wait.", "2. Plug it in."]
    assert pieces("Dr. Ames: Yes. Go.\nBo: No.", "sentences") == ["Dr. Ames: Yes.", "Go.", "Bo: No."]


def test_no_sentence_ends_within_inline_markup():
    assert pieces("**Stop. Look. Listen** first. Go.", "sentences") == ["**Stop. Look. Listen** first.", "Go."]


def test_markup_and_atoms():
    text = (
        "- See [the guide](http://a.org/x_(y)), <b>now</b>, or `a <b> c`, *not this*, in snake_case_name or 2 * 3 * 4."
    )
    assert pieces(text, "markup") == ["- ", "](http://a.org/x_(y))", "<b>", "</b>"]
    assert [text[slice(*span)] for span in prose(text).atoms(0, len(text))] == [
        "[the guide](http://a.org/x_(y))",
        "<b>",
        "</b>",
        "`a <b> c`",
        "*not this*",
    ]
    assert pieces("Ann: see https://a.org/b.\nBo: no", "markup") == ["Ann: ", "https://a.org/b", "Bo: "]


LINES = [
    "# word",
    "- word",
    "   1. word",
    "> word",
    "```",
    "word | word",
    "-|-",
    "Ann: word",
    "Bo: word",
    "",
    "",
    "===",
]
LINES += [
    "    word()",
    "word. Word *word. Word* word",
    "WORD",
    "(a) word:",
    "\tword",
    "word::",
    "-",
    "> - ",
    "\f",
    "\xa0",
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(LINES), max_size=12), st.sampled_from(["\n", "\r\n"]))
def test_blocks_and_sentences_are_in_order_and_lose_no_word(lines, line_end):
    text = line_end.join(lines)
    document = prose(text)
    for spans in ([(block.start, block.end) for block in document.blocks], document.sentences):
        edges = [edge for span in spans for edge in span]
        assert edges == sorted(edges)
        assert all(text[start:end].strip() for start, end in spans)
        assert sum(len(re.findall("(?i)word", text[start:end])) for start, end in spans) == text.lower().count("word")
    for index, block in enumerate(document.blocks):
        assert block.start <= block.prefix_end <= block.end
        assert all(other is None or other < index for other in (*block.needs, block.heading))


@pytest.mark.parametrize(
    "unit", ["[", "[a](", "*a ", "`` ` ", "<a ", "<!--", " ", "\n", "- ", "> ", "a: b\n", "_a ", "::"]
)
@pytest.mark.parametrize("start", ["", "# A\n"])
def test_time_is_linear(start, unit):
    began = time.process_time()
    document = Document.from_text(start + unit * (40_000 // len(unit)) + "x")
    assert all(start < end for start, end in document.sentences + document.markup + document.atoms(0, 500))
    assert time.process_time() - began < 2


def test_plain_text_does_not_import_the_markdown_parser():
    code = "import sys, gistnlp.documents as d; d.Document.from_text('A\\n- b'); print('markdown_it' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
