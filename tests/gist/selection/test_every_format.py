"""What holds of a cut in every format, whatever the scores and the budget. Results are read back by other parsers."""

import csv
import io
import itertools
import json
import re

import pytest
from markdown_it import MarkdownIt

from gistnlp.documents import Document
from gistnlp.gist import Gist
from tests.documents.samples import MAKERS, sample
from tests.gist.stubs import Arbitrary

MARK = re.compile(r"…(?: lines? (\d+)(?:-(\d+))? …)?")


def check_lines(source, text):
    """Each line is a mark or the source's next line, and a mark names just the lines that it stands for."""
    lines, place, may_skip = source.splitlines(), 0, True
    for line in text.splitlines():
        if mark := MARK.fullmatch(line):
            may_skip = not mark[1]
            assert may_skip or int(mark[1]) == place + 1
            place = place if may_skip else int(mark[2] or mark[1])
        else:
            found = lines.index(line, place)
            assert found == place or may_skip
            place, may_skip = found + 1, False


def check_diff(source, text):
    check_lines(source, text)
    assert re.findall(r"(?m)^-(key\d+)", text) == re.findall(r"(?m)^\+(key\d+)", text)
    for file, changes in re.findall(r"(?ms)^\+\+\+ b/(\S+)(.*?)(?=^\+\+\+|\Z)", text):
        own = source.split(f"+++ b/{file}")[1].split("diff --git")[0]
        assert all(key in own for key in re.findall(r"key\d+", changes))


def check_table(source, text):
    separator = source[2]
    rows, kept = (list(csv.reader(io.StringIO(one), delimiter=separator)) for one in (source, text))
    assert kept[0] == rows[0]
    assert len(kept) > 1
    for before, row in itertools.pairwise(kept):
        assert row == ["…"] or (row in rows if before == ["…"] else rows[rows.index(before) + 1] == row)


def is_excerpt(part, whole):
    """Whether a text is pieces of another, in order, with a mark between those that were not adjacent."""
    pieces = (re.escape(piece.strip()) for piece in part.split("…"))
    return bool(re.search(".*".join(pieces), whole, re.DOTALL))


def is_part(kept, value):
    """Whether every kept value is the source's own, at the same path."""
    if isinstance(kept, dict) and isinstance(value, dict):
        own = {key: item for key, item in kept.items() if not key.startswith("…")}
        is_marked = (len(own) < len(value)) == (len(own) < len(kept))
        return is_marked and bool(own or not value) and all(is_part(item, value[key]) for key, item in own.items())
    if isinstance(kept, list) and isinstance(value, list):
        if not (kept and value):
            return kept == value
        if mark := isinstance(kept[0], str) and re.fullmatch(r"…(?: (\d+) items?)?", kept[0]):
            counts = [int(mark[1])] if mark[1] else range(1, len(value) + 1)
            return any(count <= len(value) and is_part(kept[1:], value[count:]) for count in counts)
        return is_part(kept[0], value[0]) and is_part(kept[1:], value[1:])
    return kept == value or (
        isinstance(kept, str) and isinstance(value, str) and "…" in kept and is_excerpt(kept, value)
    )


def check_tree(source, text):
    assert is_part(json.loads(text), json.loads(source))


def check_chat(source, text):
    messages, kept = (one if isinstance(one, list) else one["messages"] for one in map(json.loads, (source, text)))
    assert all(
        is_part(message, messages[message["n"]]) and message.keys() == messages[message["n"]].keys() for message in kept
    )
    calls = [call["id"] for message in kept for call in message.get("tool_calls", ())]
    assert calls == [message["tool_call_id"] for message in kept if message["role"] == "tool"]


def sections(text):
    """The headings above each of a text's unique words."""
    found, above = {}, []
    tokens = MarkdownIt().enable("table").parse(text)
    for before, token in zip([None, *tokens], tokens, strict=False):
        if before and before.type == "heading_open":
            above = [*(one for one in above if one[0] < before.tag), (before.tag, token.content)]
        found |= dict.fromkeys(
            re.findall(r"\d{6,}", token.content), (token.type, *(one for one in above if one[1] != "Top"))
        )
    return found


def check_markdown(source, text):
    if re.search("(?m)^#", text):
        assert sections(text).items() <= sections(source).items()
    assert not re.search(r"(?m)^(?:#.*|Run this:|\| --- .*)\s*…?\s*\Z", text)
    assert text.count("```") in (0, 2)


def check_mail(source, text):
    assert is_excerpt(text, re.sub(r"(?m)^(?:To|X-Mailer):.*\n", "", source))


CHECKS = {"diff": check_diff, "table": check_table, "tree": check_tree, "chat": check_chat, "mail": check_mail}
CHECKS |= {"markdown": check_markdown}


@pytest.mark.parametrize("name", MAKERS)
@pytest.mark.parametrize("seed", range(6))
def test_every_budget(name, seed):
    source = sample(name, seed)
    document, gist = Document.from_text(source), Gist(Arbitrary(seed, seed % 3 > 0))
    size, unit = gist.select(document, ratio=1).size, "sentence" if seed == 4 else "auto"
    for words in [*range(2, 30, 4), *range(30 + seed, size, size // 8)]:
        selection = gist.select(document, words, unit=unit, question="Why?" * (seed % 3 > 0))
        assert len(selection.text.split()) <= selection.size <= words
        assert bool(selection.text or selection.warnings)
        if not selection.text:
            assert words < 45
            continue
        CHECKS.get(name, check_lines)(source, selection.text)
        spans = [source[span.start : span.end] for span in selection.spans]
        assert re.search(".*".join(map(re.escape, spans)), selection.text, re.DOTALL)
        kept = {
            index
            for index, block in enumerate(document.blocks)
            for span in selection.spans
            if span.start < block.end and block.start < span.end
        }
        assert {needed for index in kept for needed in document.blocks[index].needs} <= kept


@pytest.mark.parametrize("name", MAKERS)
def test_the_bundled_scorers_with_tokens_patterns_and_thresholds(name):
    source, gist = sample(name, 7), Gist.load()
    for options in (
        {"tokens": 150},
        {"tokens": 120, "question": "Which kiln failed?"},
        {"threshold": 0.99, "at_least": 2, "question": "Which glaze?"},
        {"ratio": 1 / 2, "unit": "word" if name not in ("mail", "markdown", "tree", "chat") else "auto"},
        {"words": 90, "keep": re.findall(r"\d{6,}|pod-7 ", source)[-1:]},
    ):
        selection = gist.select(source, **options)
        assert selection.size <= options.get("tokens", 1000)
        assert all(match in selection.text for match in options.get("keep", ()))
        CHECKS.get(name, check_lines)(source, selection.text)


@pytest.mark.parametrize("seed", range(6))
def test_a_large_json_text_has_fewer_blocks_and_is_cut_as_validly(seed, monkeypatch):
    source = sample("tree", seed)
    fine = Document.from_text(source)
    monkeypatch.setattr("gistnlp.documents.formats.json.tree._LARGE_TEXT", 0)
    coarse = Document.from_text(source)
    assert len(coarse.blocks) < len(fine.blocks)
    for ratio in (0.4, 0.6, 0.8):
        if text := Gist(Arbitrary(seed)).compress(coarse, ratio=ratio):
            check_tree(source, text)


@pytest.mark.parametrize("name", ["log", "code", "yaml", "diff", "table", "mail"])
def test_windows_line_endings_give_the_same_cut(name):
    source, gist = sample(name, 1), Gist.load()
    kept = gist.compress(source, words=40, question="Which kiln?")
    assert gist.compress(source.replace("\n", "\r\n"), words=40, question="Which kiln?") == kept.replace("\n", "\r\n")
