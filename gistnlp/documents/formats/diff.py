"""Unified diffs, whose changes are kept whole."""

import itertools
import re

from gistnlp.documents.blocks import Block
from gistnlp.documents.document import Document
from gistnlp.documents.format import Format, RawDocument
from gistnlp.documents.formats.indentation import Line, text_lines, without_colour
from gistnlp.documents.formats.signs import signs_of
from gistnlp.documents.kinds import SOURCE
from gistnlp.patterns import deferred

_START = deferred(r"^(?:diff --git |@@ -\d+(?:,\d+)? \+\d)", re.MULTILINE)
_OF_A_DIFF = deferred(
    r"[-+ @\\]|diff |index |commit |Author:|Date:|From|Subject:|(?:new|deleted|old) |similarity|rename"
)
_HUNK = deferred(r"@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@(.*)")
_COMMIT = deferred(r"(?:commit|From) [0-9a-f]{7,}")
_PARTS = deferred(r"\w+")
_SMALL_CHANGE, _LONG_CHANGE, _MOST_COMPARED = 4, 20, 2500


@Format.register("diff")
class Diff(Format):
    """A diff or a patch. An added line needs the line that it replaces, and both need their file's name."""

    suffixes, priority = (".diff", ".patch"), 60

    def accepts(self, raw: RawDocument) -> bool:
        signs = signs_of(raw)
        return bool(_START.search(signs.text)) and signs.share(_OF_A_DIFF) > 0.75 and "\n```" not in signs.text

    def read(self, raw: RawDocument) -> Document:
        lines = text_lines(raw.text)
        blocks = [Block(SOURCE, line.start, line.end) for line in lines]
        starts = _file_starts(lines)
        commit = None
        for start, stop in itertools.pairwise([0, *starts, len(lines)]):
            if start < stop and _COMMIT.match(lines[start].content):
                commit = start
            if start < stop and lines[start].content.startswith(("diff ", "--- ", "@@ ")):
                _add_file(lines, blocks, range(start, stop), commit)
            else:
                blocks[start + 1 : stop] = [block._replace(heading=commit) for block in blocks[start + 1 : stop]]
        return Document(raw.text, tuple(blocks), is_prose=False, decoded=without_colour(raw.text))


def _file_starts(lines: list[Line]) -> list[int]:
    """Where each file and each commit starts. Outside git, a file starts at its old name."""
    is_git = any(line.content.startswith("diff --git ") and not line.indent for line in lines)
    return [
        index
        for index, line in enumerate(lines)
        if index and not line.indent
        if _COMMIT.match(line.content)
        or line.content.startswith("diff --git ")
        or (not is_git and [one.content[:4] for one in lines[index : index + 3]] == ["--- ", "+++ ", "@@ -"])
    ]


def _add_file(lines: list[Line], blocks: list[Block], own: range, commit: int | None) -> None:
    hunks = {index: hunk for index in own if not lines[index].indent and (hunk := _HUNK.match(lines[index].content))}
    preamble = range(own.start, min(hunks, default=own.stop))
    names = [
        i for i in preamble if lines[i].content.startswith(("--- ", "+++ ")) and "/dev/null" not in lines[i].content
    ]
    name = heading = names[-1] if names else own.start if preamble else commit
    for index in preamble:
        is_news = index == name or not hunks or lines[index].content.startswith(("rename", "new file", "deleted"))
        above, leads = commit if index == name else name, index == name and bool(hunks)
        blocks[index] = blocks[index]._replace(heading=above, leads=leads, is_aside=not is_news)
    signs = {index: "" if lines[index].indent else lines[index].content[0] for index in range(preamble.stop, own.stop)}
    for is_change, group in itertools.groupby(signs, lambda index: signs[index] in ("+", "-", "\\")):
        run = list(group)
        twins = _twins(lines, *([index for index in run if signs[index] == sign] for sign in "-+")) if is_change else {}
        wholes = _paragraphs(lines, run) if is_change else {}
        for index in run:
            if index in hunks:  # The only hunk's header says nothing, unless it names a function.
                heading = index if len(hunks) > 1 or hunks[index][3] else name
                blocks[index] = blocks[index]._replace(heading=name, leads=heading == index, is_aside=True)
            else:
                needs = twins.get(index, ())
                blocks[index] = blocks[index]._replace(
                    needs=needs, heading=heading, wants=wholes.get(index, ()), is_aside=not is_change
                )


def _paragraphs(lines: list[Line], run: list[int]) -> dict[int, range]:
    """For each line of a change, the whole change or, if that is long, the part of it between two blank lines."""
    blanks = [index for index in run[1:] if len(lines[index].content) == 1 and len(run) > _LONG_CHANGE]
    parts = itertools.starmap(range, itertools.pairwise([run[0], *blanks, run[-1] + 1]))
    return {index: part for part in parts for index in part}


def _twins(lines: list[Line], removed: list[int], added: list[int]) -> dict[int, tuple[int, ...]]:
    """For each line of a change, the lines on the other side that it replaces or is replaced by."""
    if not (removed and added):
        return {}
    if len(removed) != len(added) and len(removed) + len(added) <= _SMALL_CHANGE:
        return dict.fromkeys(removed, tuple(added)) | dict.fromkeys(added, tuple(removed))
    is_compared = len(removed) * len(added) <= _MOST_COMPARED
    words = {index: set(_PARTS.findall(lines[index].content)) for index in removed + added if is_compared}
    found: dict[int, tuple[int, ...]] = {}
    for side, others in ((removed, added), (added, removed)):
        for place, index in enumerate(side):
            opposite, own = others[place * len(others) // len(side)], words.get(index, set())
            likeness = {
                one: len(own & words[one]) / len(own | words[one]) for one in ([opposite, *others] if own else ())
            }
            found[index] = (max(likeness, key=likeness.__getitem__, default=opposite),)
    return found
