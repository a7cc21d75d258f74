"""Whether the cells of financial tables keep their row and their label in HTML, DOCX and PDF.

    python benchmarks/tables.py EVIDENCE_FOLDER [--split test] [--texts 30] [--files FOLDER]

EVIDENCE_FOLDER holds tatqa.SPLIT.jsonl.xz, whose texts are bundles of reports' pages. Every text is written in each
format and in four styles, with and without rules and merged cells, and its questions take the styles in turn.
It needs python-docx, reportlab, playwright and Chromium. `--files` keeps the files, and reads those that are there.
"""

import argparse
import contextlib
import itertools
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from _documents import rendering
from _documents.rendering import Table
from _evidence.sets import evidence_kept, questions

from gistnlp import Gist
from gistnlp.documents import Document, read_document

STYLES = list(itertools.product((True, False), repeat=2))
"""Whether tables have rules, and whether they have merged cells."""


def squeezed(text: str) -> str:
    return re.sub(r"[\s\\]", "", text)


def verdicts(table: Table, text: str) -> Iterator[tuple[bool, str, str]]:
    """For each value, whether `text` has it in the row with its label, and under its column's labels.

    The header must hold all the column's labels, and must not hold the lowest label of another column.
    """
    found = defaultdict(list)
    for part in re.findall(r"(?m)(?:^\|.*\n)+", text):
        header, *rows = ([squeezed(cell) for cell in row] for row in rendering.markdown_rows(part))
        for row in [*rows, header]:
            for label, value in zip(header, row, strict=True):
                found[row[0], value].append(label if row is not header else "")
    labels = [list(map(squeezed, table.labels(column))) for column in range(sum(span for _, span in table.rows[0]))]
    for row in table.rows[table.header_rows :]:
        for (value, _), own in zip(row[1:], labels[1:], strict=False):
            foreign = [other[-1] for other in labels[1:] if other and other[-1] not in "".join(own)]
            headers = found[squeezed(row[0][0]), squeezed(value)]
            if value:
                is_right = any(
                    all(one in header for one in own) and not any(one in header for one in foreign)
                    for header in headers
                )
                yield is_right, row[0][0], value


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=["dev", "test"], default="test", help="improve the readers on dev")
    parser.add_argument("--texts", type=int, default=30)
    parser.add_argument("--ratio", type=float, default=0.1, help="the budget, as a share of the Markdown's words")
    parser.add_argument("--files", type=Path)
    options = parser.parse_args()
    gist, cells, kept = Gist.load(), defaultdict(Counter[bool]), defaultdict(list)
    with contextlib.ExitStack() as stack:
        folder = options.files or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder.mkdir(exist_ok=True)
        writers = {
            "HTML": (".html", rendering.as_html),
            "DOCX": (".docx", rendering.as_docx),
            "PDF from reportlab": (".reportlab.pdf", rendering.as_reportlab_pdf),
            "PDF from Chromium": (".chromium.pdf", stack.enter_context(rendering.chromium())),
        }
        texts = defaultdict(list)
        for record in questions(options.data, "tatqa", options.split):
            texts["\n\n".join(record["documents"])] += [record] * bool(record["spans"])
        for (number, markdown), style in itertools.product(enumerate(list(texts)[: options.texts]), STYLES):
            parts, words = rendering.parts_of(markdown, merged=style[1]), int(options.ratio * len(markdown.split()))
            documents = {"Markdown": Document.from_text(markdown, "source.md")}
            for name, (suffix, write) in writers.items():
                if not (path := folder / f"{options.split}-{number}-{STYLES.index(style)}{suffix}").exists():
                    path.write_bytes(write(parts, style[0]))
                documents[name] = read_document(path)
                for table in (part for part in parts if isinstance(part, Table)):
                    cells[name, style].update(is_right for is_right, _, _ in verdicts(table, documents[name].text))
            asked = texts[markdown][(number + STYLES.index(style)) % 4 :: 4]
            for record, (name, document) in itertools.product(asked, documents.items()):
                kept[name].append(
                    evidence_kept(record, gist.compress(document, words=words, question=record["question"]))
                )
    titles = [f"{'Rules' if rules else 'No rules'}{', merged' * merged}" for rules, merged in STYLES]
    print(f"{len(kept['HTML'])} questions, {sum(cells['HTML', style].total() for style in STYLES):,} cells\n")
    print("| Format |", " | ".join(titles), "| All cells | Evidence kept |\n" + "| --- " * 7 + "|")
    for name, shares in kept.items():
        counts = [cells[name, style] for style in STYLES]
        right = [f"{100 * one[True] / one.total():.1f}" if one else "" for one in (*counts, sum(counts, Counter()))]
        print(f"| {name} | {' | '.join(right)} | {100 * mean(shares):.1f} |")


if __name__ == "__main__":
    main()
