"""Reading documents: the time and memory for a long PDF, and whether Markdown survives.

    python benchmarks/documents.py pdf FILE.pdf [--pages 300] [--question Q]
    python benchmarks/documents.py read FILE...
    python benchmarks/documents.py markdown EVIDENCE_FOLDER/awsdocs.dev.jsonl.xz docs

A PDF with too few pages is repeated. Evidence records hold `documents`, each with its `text`.
"""

import argparse
import itertools
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from markdown_it import MarkdownIt

from gistnlp import Gist
from gistnlp.documents import Document, read_document
from gistnlp.files import expand_folders, read_json_lines
from gistnlp.gist import ScoredText, ScoredTokens, Scorer
from gistnlp.language.tokens import split_at_spaces

MARKDOWN = MarkdownIt().enable("table")


def seconds(work: Callable[[], object], repeats: int, clock: Callable[[], float]) -> float:
    """The shortest of several runs."""
    times = []
    for _ in range(repeats):
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


def texts_in(path: str) -> list[str]:
    if os.path.isdir(path):
        return [read_document(name).text for name in expand_folders([path], [".md"])]
    return list(dict.fromkeys(one["text"] for row in read_json_lines(path) for one in row["documents"]))


class Replay(Scorer):
    """A detector whose scores are already known, so that everything else can be timed without it."""

    def __init__(self, scored: ScoredText) -> None:
        self.scored, self.reads_question = scored, scored.evidence is not None

    def score(self, documents: Sequence[Document], question: str | None = None) -> list[ScoredText]:
        known = self.scored
        return [ScoredText(documents[0], lambda: ScoredTokens(known.tokens, known.spans, known.scores), known.evidence)]


class Chance(Scorer):
    """Random scores, which keep code and rows more often than a detector of prose does."""

    def __init__(self) -> None:
        self.random = np.random.default_rng(0)

    def score(self, documents: Sequence[Document], question: str | None = None) -> list[ScoredText]:
        tokens, spans = split_at_spaces(documents[0].text)
        scores = ScoredTokens(tokens, spans, self.random.random(len(tokens)))
        return [ScoredText(documents[0], scores, self.random.random(len(documents[0].sentences)))]


def pdf(arguments: argparse.Namespace) -> None:
    import pypdfium2

    with tempfile.TemporaryDirectory() as folder:
        path, source, long = (
            Path(folder, "long.pdf"),
            pypdfium2.PdfDocument(arguments.file),
            pypdfium2.PdfDocument.new(),
        )
        long.import_pages(source, [page % len(source) for page in range(arguments.pages)])
        long.save(path)
        asked = ["--question", arguments.question] if arguments.question else []
        command = [sys.executable, "-m", "gistnlp", "compress", str(path), "--ratio", "0.1", *asked]
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
        assert status == 0

        def timed(work: Callable[[], object]) -> float:
            return seconds(work, arguments.repeats, arguments.clock)

        gist, document = Gist.load(), read_document(path)
        replay = Gist(Replay(gist.scored([document], arguments.question)[0]))
        extraction = timed(lambda: [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path)])
        reading = timed(lambda: read_document(path))
        rest = timed(lambda: replay.compress(read_document(path), ratio=0.1, question=arguments.question))
        scoring = timed(lambda: gist.scored([document], arguments.question)[0].sentence_scores)
        whole = timed(lambda: gist.compress(read_document(path), ratio=0.1, question=arguments.question))
    print(f"{arguments.pages} pages, {len(document.text.split()):,} words, cut to a tenth\n")
    print("| Step | Seconds | Times the extraction |\n| --- | --- | --- |")
    for step, taken in [
        ("PDFium's extraction alone", extraction),
        ("`read_document`", reading),
        ("Everything but scoring", rest),
        ("Scoring", scoring),
        ("Everything", whole),
    ]:
        print(f"| {step} | {taken:.2f} | {taken / extraction:.2f} |")
    print(f"\nThe command's peak memory: {usage.ru_maxrss * 1024 / 10**6:.0f} MB")


def read(arguments: argparse.Namespace) -> None:
    print("| File | Words | Milliseconds |\n| --- | --- | --- |")
    for path in arguments.paths:
        words = len(read_document(path).text.split())
        taken = seconds(lambda path=path: read_document(path), arguments.repeats, arguments.clock)
        print(f"| {Path(path).name} | {words:,} | {1000 * taken:.1f} |")


def structures(text: str) -> tuple[list[str], list[tuple[str, str]], set[str]]:
    """By markdown-it: the blocks of code, each table row with its header, and the other lines that look like either."""
    lines, code, rows, strays, header = text.split("\n"), [], [], set(), ""
    tokens = MARKDOWN.parse(text)
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.type in ("fence", "code_block"):
            is_open = token.type == "fence" and not lines[token.map[1] - 1].lstrip("> ").startswith(token.markup)
            code.append(" ".join(token.content.split()) + " (never closed)" * is_open)
        elif token.type == "tr_open":
            row = lines[token.map[0]].strip()
            header = row if before.type == "thead_open" else header
            rows.append((header, row))
        elif token.type == "inline" and before.type == "paragraph_open":
            strays |= {line for line in map(str.strip, token.content.split("\n")) if line.startswith(("|", "```"))}
    return code, rows, strays


def _is_excerpt(code: str, whole: str) -> bool:
    """Whether a listing is another, or parts of it in order with a mark between them."""
    parts = re.split(r" ?…(?: lines? [\d-]+ …)? ?", code)
    return code == whole or (len(parts) > 1 and bool(re.fullmatch(".*".join(map(re.escape, parts)), whole)))


def markdown(arguments: argparse.Namespace) -> None:
    """Code or a row is broken if the output has it and the source does not, or if it has fallen into a paragraph."""
    print("| Markdown | Files | Scores | Code blocks kept | Table rows kept | Broken |\n" + "| --- " * 6 + "|")
    for path, name in itertools.product(arguments.paths, ("the detector's", "random")):
        gist, question = (Gist(Chance()), "Why?") if name == "random" else (Gist.load(), None)
        counts, texts = Counter[str](), texts_in(path)
        for text in texts:
            before, after = structures(text), structures(gist.compress(text, ratio=arguments.ratio, question=question))
            after[1][:] = [row for row in after[1] if row[1] != "…"]
            broken = [code for code in after[0] if not any(_is_excerpt(code, whole) for whole in before[0])]
            broken += set(after[1]) - set(before[1])
            broken += [part for old, new in zip(before[2:], after[2:], strict=True) for part in set(new) - set(old)]
            counts.update(code=len(after[0]), rows=len(after[1]), all_code=len(before[0]), all_rows=len(before[1]))
            counts.update(broken=len(broken))
            for part in broken:
                print(f"Broken in {text[:40]!r}: {str(part)[:200]!r}", file=sys.stderr)
        kept = " | ".join(f"{counts[kind]} of {counts[f'all_{kind}']}" for kind in ("code", "rows"))
        print(f"| {Path(path).name} | {len(texts)} | {name} | {kept} | {counts['broken']} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument(
        "--cpu-time", dest="clock", action="store_const", const=time.process_time, default=time.perf_counter
    )
    commands = parser.add_subparsers(required=True)
    parsers = {run: commands.add_parser(run.__name__) for run in (pdf, read, markdown)}
    for run, one in parsers.items():
        one.set_defaults(run=run)
    parsers[pdf].add_argument("file")
    parsers[pdf].add_argument("--pages", type=int, default=300)
    parsers[pdf].add_argument("--question")
    parsers[read].add_argument("paths", nargs="+")
    parsers[markdown].add_argument("paths", nargs="+")
    parsers[markdown].add_argument("--ratio", type=float, default=0.3)
    arguments = parser.parse_args()
    arguments.run(arguments)


if __name__ == "__main__":
    main()
