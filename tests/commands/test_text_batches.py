"""The text commands with folders, records, questions, shared budgets and workers."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from gistnlp.gist import Gist, ScoredText, ScoredTokens, Scorer
from tests.documents.files import pdf
from tests.support import write_lines

LEASE = "The flat is on the second floor.\nThe landlord pays for repairs.\nThe tenant buys the fuel.\n"
RULES = "Dogs are welcome here.\n\nBins go out on Monday.\n"


class Overlap(Scorer):
    """A stand-in for a detector: a sentence is evidence if it has the last word of the question."""

    def score(self, documents, question):
        return [self.score_one(document, re.findall(r"\w+", question)[-1]) for document in documents]

    def score_one(self, document, wanted):
        words = list(re.finditer(r"\w+", document.text))
        spans = np.array([word.span() for word in words], int).reshape(-1, 2)
        tokens = ScoredTokens(
            [word[0].lower() for word in words], spans, np.array([0.9 * (w[0] == wanted) for w in words])
        )
        evidence = [0.9 if wanted in document.text[start:end] else 0.01 for start, end in document.sentences]
        return ScoredText(document, tokens, np.array(evidence))


@pytest.fixture
def papers(monkeypatch):
    monkeypatch.setattr(Gist, "load", lambda *arguments: Gist(Overlap()))
    Path("flat").mkdir()
    Path("flat/lease.txt").write_text(LEASE)
    Path("flat/rules.md").write_text(RULES)


def records(output):
    return list(map(json.loads, output.splitlines()))


def test_a_question_on_each_document_of_a_folder(command, papers):
    status, output, _ = command("compress", "flat", "--question", "Who does repairs?", "--threshold", 0.5)
    assert status == 0
    assert output == "==> flat/lease.txt <==\nThe landlord pays for repairs.\n\n==> flat/rules.md <==\n\n"


def test_together_a_span_names_its_file_and_line(command, papers):
    output = command("compress", "flat", "--together", "--question", "On Monday?", "--words", 5, "--format", "json")[1]
    span = {"document": 1, "start": 24, "end": 46, "score": 0.9, "file": "flat/rules.md", "line": 3}
    assert records(output) == [{"text": "Bins go out on Monday.", "spans": [span], "size": 5, "original_size": 26}]


def test_a_span_of_a_pdf_has_its_page(command, papers):
    pytest.importorskip("pypdfium2")
    Path("a.pdf").write_bytes(pdf([[(700, 10, "Dogs are welcome.")], [(700, 10, "The tenant buys fuel.")]]))
    (record,) = records(command("compress", "a.pdf", "--question", "fuel", "--words", 4, "--format", "json")[1])
    (span,) = record["spans"]
    (whole,) = records(command("highlight", "a.pdf", "--format", "json")[1])
    assert (span["page"], whole["text"][span["start"] : span["end"]]) == (2, "The tenant buys fuel.")


def test_records_bring_their_own_question_and_documents(command, papers):
    listed = [RULES, {"title": "Lease", "text": LEASE}]
    write_lines(
        "in.jsonl", [{"question": "What fuel?", "documents": listed, "tag": [1]}, {"Text": LEASE, "question": ""}]
    )
    arguments = ["in.jsonl", "--question", "Which floor?", "--format", "json"]
    first, second = records(command("compress", *arguments, "--threshold", 0.5)[1])
    assert (first["text"], first["tag"], first["question"]) == ("Lease:\nThe tenant buys the fuel.", [1], "What fuel?")
    assert (first["spans"][0]["document"], first["spans"][0]["file"]) == (1, "Lease")
    assert second["text"] == "The flat is on the second floor."
    assert "documents" not in first
    assert "Text" not in second
    shown = records(command("highlight", *arguments)[1])[0]["documents"][1]
    assert (shown["title"], [one["score"] for one in shown["sentences"]]) == ("Lease", [0.01, 0.01, 0.9])
    assert "different question" in command("compress", *arguments, "--words", 5, "--together")[2]


def test_tokens_are_counted_by_the_tokenizer(command, papers):
    from tokenizers import Tokenizer, models, pre_tokenizers

    tokenizer = Tokenizer(models.WordLevel({"?": 0}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save("tokenizer.json")
    budget = ["--tokens", 6, "--tokenizer", "tokenizer.json"]
    (record,) = records(command("compress", "flat/lease.txt", "--question", "fuel", *budget, "--format", "json")[1])
    assert (record["text"], record["size"], record["original_size"]) == ("The tenant buys the fuel.", 6, 20)


def test_highlight_has_a_scale_for_questions(command, papers):
    page = command("highlight", "flat/lease.txt", "--question", "<i>Who pays", "--format", "html")[1]
    marks = re.findall('<mark class="s4" title="90%">(.*?)</mark>', page)
    assert marks == ["The landlord ", "<b>pays</b>", " for repairs."]
    assert "Chance of answering “&lt;i&gt;Who pays”" in page
    shaded = command("highlight", "flat/lease.txt", "--question", "Who pays", "--color", "always")[1]
    pieces = re.findall(r"\x1b\[(1;4;)?38[\d;]+m(.*?)\x1b\[0m", shaded)
    assert pieces == [("", "The landlord "), ("1;4;", "pays"), ("", " for repairs.")]
    _, plain, errors = command("highlight", "flat/lease.txt", "--question", "Any pets", "--color", "always")
    assert (plain, "no sentence is likely to answer" in errors) == (LEASE, True)


def test_bad_files_and_records_are_reported_and_the_rest_done(command):
    lines = ['{"text": 5}', '{"id": 1, "text": "It sank."}', "{oops", '{"documents": [7]}', '{"id": 2, "text": "Go."}']
    Path("in.jsonl").write_text("\n".join(lines))
    Path("program").write_bytes(bytes(range(32)) * 9)
    status, _, errors = command(
        "compress", "program", "in.jsonl", "--ratio", 1, "--format", "json", "--output-file", "out"
    )
    assert [record["id"] for record in records(Path("out").read_text())] == [1, 2]
    causes = ["program is a binary", "line 1: the field", "line 3: not valid JSON", "line 4, document 1", "4 of 6"]
    assert status == 2
    assert all(cause in line for cause, line in zip(causes, errors.splitlines(), strict=True))


def test_an_output_file_is_kept_when_nothing_could_be_done(command):
    Path("out").write_text("earlier")
    write_lines("in.jsonl", [{"text": 5}, {}])
    assert command("keywords", "in.jsonl", "--output-file", "out")[0] == 2
    assert Path("out").read_text() == "earlier"


@pytest.mark.parametrize("options", [["--ratio", 3], ["--words", 5, "--keep", "("], ["--words", 5, "--tokenizer", "x"]])
def test_a_bad_option_is_reported_once(options, command):
    write_lines("in.jsonl", [{"text": "It sank."}] * 3)
    status, output, errors = command("compress", "in.jsonl", *options)
    assert (status, output, errors.count("\n")) == (2, "", 1)


def test_a_warning_names_its_record(command):
    write_lines("in.jsonl", [{"id": "long", "text": "The ferry sank at the pier."}])
    assert "warning: long: Nothing fits" in command("compress", "in.jsonl", "--words", 2, "--unit", "sentence")[2]


def test_workers_give_the_same_in_the_same_order():
    write_lines("in.jsonl", [{"id": n, "text": None if n == 70 else f"Ferry {n} sank. {RULES}"} for n in range(140)])
    Path("lease.txt").write_text(LEASE)
    arguments = [
        sys.executable,
        "-m",
        "gistnlp",
        "compress",
        "lease.txt",
        "in.jsonl",
        "-",
        "--words=6",
        "--format=json",
    ]
    alone, shared = (
        subprocess.run([*arguments, f"--workers={workers}"], input=RULES, capture_output=True, text=True)
        for workers in (1, 2)
    )
    assert (shared.returncode, shared.stdout, shared.stderr) == (2, alone.stdout, alone.stderr)
    assert [record["id"] for record in records(shared.stdout)] == ["lease.txt", *range(70), *range(71, 140), "-"]
