"""Source code in any language, by its indentation."""

import itertools
import re
from collections.abc import Iterator

from gistnlp.documents.blocks import Block
from gistnlp.documents.document import Document
from gistnlp.documents.format import Format, RawDocument
from gistnlp.documents.formats.indentation import Line, enclosing, text_lines
from gistnlp.documents.formats.lines import LinesFormat
from gistnlp.documents.formats.signs import signs_of
from gistnlp.documents.kinds import SOURCE
from gistnlp.patterns import deferred

_SUFFIXES = """
    py pyi js mjs cjs jsx ts tsx java kt scala go rs c h cc cpp cxx hpp cs swift m rb php pl lua r jl dart ex exs hs sh
    bash zsh ps1 sql css scss vue svelte proto tf gradle jsonnet libsonnet toml ini cfg conf xml mk cmake bat properties
"""
_NAMES = deferred(r"(?:^|[/\\])(?:(?:docker|container|(?:gnu)?make|gem|rake|jenkins|just)file|cmakelists\.txt)$", re.I)
_STATEMENT = deferred(
    r"""\s*(?:
        (?:async\ )?def\ [\w.?!]+\s*(?:\(|$) | class\ \w+\s*[:({<] | @\w+[\w.]*(?:\(|$)
      | (?:import|using|package)\ [\w."({] | from\ [\w.]+\ import | \#\s*(?:include|define|!/)
      | (?:export|const|let|var|func|fn|pub|public|private|protected|static|function|typedef|impl)\ .*[=({]
      | return\b[^.]*+$ | (?:if|elif|for|while|with|try|except|else|switch)\b.*[:{)]$ | (?:end|fi|done)$
      | [\w.\[\]$]+\ ?[-+|:]?=\ ?\S | [\w.]+\(.*[),(]$ | .*[{}]\s*[,;)]*$ | .*[)\]\w"'];$(?<![a-z]{3};)
      | "[^"]+":\  | </?[\w:-]+[^<]*> | /\* | // | (?<=\ )\*(?:/|$)
      | (?i:select\ .*(?:from|,|\() | (?:inner|left)\ join | (?:group|order)\ by | create\ table | insert\ into)
      | (?:FROM|RUN|COPY|ENV|ARG|WORKDIR|EXPOSE|CMD|ENTRYPOINT)\ \S | [A-Z_]+\s*[:+?]= | (?<=\t)@?\$\( | \.PHONY:
      | (?i:where\ [\w.]+\ ?[=<>])
    )""",
    re.VERBOSE,
)
_CONTINUES = deferred(r"[)\]}{]|</|(?:else|elif|elsif|except|catch|finally|rescue|ensure|end|fi|done|esac)\b")
_INDENTED = deferred(r"\s")
_COMMENT = deferred(r"#|//")
_PREAMBLE = deferred(r"[#@\[*]|/[/*]|--")
_SECTION = deferred(r"\[\[?[\w.\"': /-]+\]\]?$")
_CONTAINER = deferred(
    r"(?:[a-z()]+ )*(?:class|namespace|impl|module|mod|interface|trait|object|extension)\b|describe\b|<"
)
_SMALL_CONTAINER, _LONGEST_FUNCTION = 12, 150
"""A class or a function of more lines is taken one part of its body at a time."""
_LONGEST_RUN = 40


@Format.register("code")
class Code(Format):
    """Source code. A line needs the lines that enclose it, and brings its whole function where that fits."""

    suffixes, priority = tuple(f".{suffix}" for suffix in _SUFFIXES.split()), 30

    def accepts(self, raw: RawDocument) -> bool:
        signs = signs_of(raw)
        if len(signs.lines) < 3 or signs.is_log or signs.has_markup:
            return False
        statements = signs.share(_STATEMENT)
        is_indented = signs.share(_INDENTED) > 0.25 and signs.prose_share < 0.6
        has_statements = statements > (0.25 if is_indented else 0.5) and signs.odd_share > 0.25
        is_settings = signs.is_commented and not LinesFormat().accepts(raw)  # Some programs start their lines with #.
        return has_statements or is_settings or raw.opening.startswith(("#!/", "<?xml"))

    def claims(self, raw: RawDocument) -> bool:
        return super().claims(raw) or bool(_NAMES.search(raw.name))

    def read(self, raw: RawDocument) -> Document:
        return code_document(raw.text)


def code_document(text: str) -> Document:
    """A block for each line."""
    lines = text_lines(text)
    parents, stops = enclosing(_depths(lines))
    wants: list[range] = []
    for whole in _definitions(lines, stops, range(len(lines)), 0):
        wants += [whole] * len(whole)
    # A line that opens a body says little without some of that.
    blocks = (
        Block(SOURCE, line.start, line.end, 0, (), parent, whole, stop > index + 1 and line.content[-1] in ":{[]")
        for index, (line, parent, whole, stop) in enumerate(zip(lines, parents, wants, stops, strict=True))
    )
    return Document(text, tuple(blocks), is_prose=False)


def _depths(lines: list[Line]) -> list[float]:
    """A closing bracket or an `else` belongs to the line that it continues, and a comment stands with the next line."""
    depths: list[float] = []
    for before, line in reversed(list(itertools.pairwise([*lines[:1], *lines]))):
        is_value = line.content[0] == "{" and (line.follows_blank or before.content[-1] in ",[(")
        if _COMMENT.match(line.content) and depths:
            depths.append(max(line.indent, int(depths[-1])))
        elif not line.indent and _SECTION.match(line.content):
            depths.append(-1)
        else:
            depths.append(line.indent + 0.5 * bool(not is_value and _CONTINUES.match(line.content)))
    return depths[::-1]


def _definitions(lines: list[Line], stops: list[int], inside: range, nesting: int) -> Iterator[range]:
    """Split some lines into functions with their comments, and paragraphs of other statements."""
    heads, index = [], inside.start
    while index < inside.stop:
        heads.append(index)
        index = stops[index]
    runs = [[head] for head in heads[:1]]
    for previous, head in itertools.pairwise(heads):
        has_bodies = stops[previous] > previous + 1 and (stops[head] > head + 1 or _PREAMBLE.match(lines[head].content))
        if (
            lines[head].follows_blank
            or (has_bodies and lines[previous].content[0] != "@")
            or len(runs[-1]) == _LONGEST_RUN
        ):
            runs.append([])
        runs[-1].append(head)
    for run in runs:
        last, whole = run[-1], range(run[0], stops[run[-1]])
        is_container = len(whole) > _SMALL_CONTAINER and _CONTAINER.match(lines[last].content)
        if (is_container or stops[last] - last > _LONGEST_FUNCTION) and nesting < 20:
            body = last + 1 + (stops[last] > last + 1 and lines[last + 1].content == "{")
            yield range(whole.start, body)
            yield from _definitions(lines, stops, range(body, whole.stop), nesting + 1)
        else:
            yield whole
