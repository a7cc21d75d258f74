import json
import math
import os
import re
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gistnlp import registry
from gistnlp.documents import Document, Place, read_document
from gistnlp.gist import Gist, Passage, SearchIndex, search
from gistnlp.gist.retrieval.passages import document_passages
from gistnlp.language import Language
from gistnlp.paths import cache_folder
from tests.gist.retrieval.notes import NOTES, PLACES, write
from tests.serving.support import overlap_gist


def files_for(question, by_meaning=False):
    with SearchIndex("notes") as index:
        return [Path(passage.file).name for passage, _ in index.candidates(question, 9, by_meaning)]


@pytest.fixture
def by_overlap(monkeypatch):
    monkeypatch.setattr(Gist, "load", lambda *arguments: overlap_gist())


_LINES = ["# Head", "## Sub", "Do this:", "- an item", "| a | b |\n|-|-|", "| c | d |", "```", "", "", "x" * 700]
_LINES += ["Many words go on here. " * 12, "word " * 150]


@given(st.lists(st.sampled_from(_LINES), max_size=25), st.sampled_from(["\n", "\r\n", "\r"]))
def test_passages_hold_all_the_content_once_and_know_their_lines(lines, ending):
    document = Document.from_text(text := "\n".join(lines).replace("\n", ending), "a.md")
    found = list(document_passages(document))
    held = Counter(offset for passage in found for offset in range(passage.start, passage.end))
    assert all(held[at] == 1 for span in document.sentences for at in range(*span) if not text[at].isspace())
    for passage in found:
        assert passage.text == text[passage.start : passage.end]
        assert len(passage.text.split()) <= 210
        assert Passage.from_json(passage.to_json(), "a.md") == passage
        assert passage.locate(len(passage.text) - 1) == Place(line=text.count(ending, 0, passage.end - 1) + 1)


def test_a_passage_is_read_under_its_headings_and_its_tables_header():
    rows = "".join(f"| plan {number} | {number} euros a month |\n" for number in range(12))
    *_, last = document_passages(Document.from_text(f"# Shop\n\n## Prices\n\n| Plan | Cost |\n|-|-|\n{rows}"))
    assert last.document.text[: last.opening] == "# Shop\n\n## Prices\n\n| Plan | Cost |\n|-|-|\n\n"
    assert last.text.endswith("| plan 11 | 11 euros a month |")


def test_scores_are_those_of_bm25s_formula():
    texts = ["salt salt mine", "salt road by sea", "tin mine", "wool", "barley field", "wool fair", "chalk"]
    write({f"{'_' * (number + 1)}.txt": text for number, text in enumerate(texts)})
    bags = [Counter(text.replace(" by", "").split()) for text in texts]
    mean = sum(bag.total() for bag in bags) / len(bags)

    def term(word, bag):
        holders = sum(word in one for one in bags)
        saturation = bag[word] * 2.2 / (bag[word] + 1.2 * (0.25 + 0.75 * bag.total() / mean))
        return math.log((len(bags) - holders + 0.5) / (holders + 0.5)) * saturation

    with SearchIndex("notes") as index:
        found = {passage.text: score for passage, score in index.candidates('Which "salt" mines OR NOT * (', 9, False)}
    assert found == pytest.approx({texts[n]: term("salt", bags[n]) + term("mine", bags[n]) for n in range(3)})
    assert list(found.values()) == sorted(found.values(), reverse=True)


def test_a_function_word_is_found_where_it_is_a_noun():
    write({"one.txt": "Her will was lost in May.", "two.txt": "We will see, and they may too."})
    assert [files_for(question) for question in ("Where is the will?", "What of May?")] == [["one.txt"]] * 2


def test_only_files_that_changed_are_read_again(monkeypatch):
    read, original = [], read_document
    monkeypatch.setattr(
        "gistnlp.gist.retrieval.index.read_document", lambda name: read.append(Path(name).name) or original(name)
    )
    write(NOTES)
    assert (files_for("fire"), sorted(read)) == (["mill.txt"], sorted(NOTES))
    read.clear()
    assert (files_for("interest"), read) == (["bank.txt"], [])
    write({"bank.txt": "The overdraft is 4 pounds.", "new.txt": "Another fire."})  # Its size and time are as before.
    Path("notes/mill.txt").unlink()
    assert [files_for(word) for word in ("fire", "interest", "overdraft")] == [["new.txt"], [], ["bank.txt"]]
    assert read == ["bank.txt", "new.txt"]
    with SearchIndex(Path("notes").resolve()) as index:
        write({"later.txt": "Zebras."})
        index.update()
        assert [passage.file for passage, _ in index.candidates("zebra", 9)] == [os.path.abspath("notes/later.txt")]
    assert read[2:] == ["later.txt"]


def test_a_damaged_or_unwritable_index_does_not_stop_a_search(monkeypatch, caplog):
    monkeypatch.setenv("GISTNLP_CACHE", "cache")
    write(NOTES)
    files_for("fire")
    (file,) = (cache_folder() / "search").iterdir()
    file.write_bytes(b"not a database" * 99)
    assert files_for("fire") == files_for("fire") == ["mill.txt"]
    assert file.read_bytes().startswith(b"SQLite")
    monkeypatch.setenv("GISTNLP_CACHE", "notes/mill.txt")
    assert files_for("fire") == ["mill.txt"]
    assert caplog.text.count("is not kept") == 1


def test_the_detector_reorders_what_bm25_found():
    filler = {f"{number}.txt": "Nothing of note." for number in range(3)}
    write({"a.txt": "Ferry, ferry. Fare, fare. It is.", "b.txt": "It is so. The ferry fare is a fare.", **filler})
    with SearchIndex("notes") as index:
        first, second = search("ferry fare", index, gist=overlap_gist())
    assert files_for("ferry fare") == ["a.txt", "b.txt"]
    assert (first.passage.file, second.passage.file) == ("notes/b.txt", "notes/a.txt")
    assert [first.passage.text[start:end] for start, end, _ in first.highlights] == ["The ferry fare is a fare."]


@pytest.mark.parametrize(("question", "place"), PLACES)
def test_search_names_the_place(command, by_overlap, question, place):
    write(NOTES)
    assert command("search", question, "notes", "--top", 1)[1].startswith(f"==> notes/{place} (score ")


def test_the_command_highlights_reports_bad_files_and_keeps_text_text(command, by_overlap):
    text = "It rains.\nThe \x1b[2J fire was in 1911."
    write({"a.txt": text, "broken.pdf": b"%PDF-1.4 cut off"})
    status, out, errors = command("search", "fire", "notes", "--color", "always")
    assert (status, "broken.pdf" in errors) == (2, True)
    assert re.findall("\x1b.*?m(.*?)\x1b\\[0m", out) == ["The \\x1b[2J fire was in 1911."]
    (span,) = json.loads(command("search", "fire", "notes/a.txt", "--format", "json")[1])["spans"]
    assert (span["start"], span["end"], span["line"]) == (10, len(text), 2)
    assert command("search", "zebras", "notes/a.txt") == (
        0,
        "",
        "No passage shares a word or a subject with 'zebras'.\n",
    )
    assert [command("search", *arguments)[0] for arguments in [(" ", "notes/a.txt"), ("fire", "absent")]] == [2, 2]


@pytest.mark.parametrize("typed", ["warrenty", "waranty", "warrantty", "warratny", "Warrenties"])
def test_a_typo_is_borne(typed):
    write(NOTES | {"terms.txt": "The warranty lasts two years."})
    assert files_for(f"How long is the {typed}?") == ["terms.txt"]


def test_a_word_that_is_there_or_is_short_is_not_corrected():
    write({"a.txt": "The desert is dry.", "b.txt": "The dessert is sweet.", "c.txt": "It is a ruin."})
    assert [files_for(word) for word in ("desert", "rain")] == [["a.txt"], []]


def test_each_language_has_its_own_stems(monkeypatch):
    monkeypatch.setitem(registry._REGISTRIES, Language, {"en": Language.by_name("en")})
    Language.register("de")(type("German", (Language,), {"stemmer": "german", "stop_words": frozenset({"die", "der"})}))
    german = "Die Häuser der Stadt sind alt, und sie wurden nach dem Krieg nicht wieder aufgebaut. " * 2
    write({"de.txt": german, "en.txt": "The ferries are late."})
    assert [files_for(word) for word in ("Haus", "ferry")] == [["de.txt"], ["en.txt"]]


def test_json_lines_are_searched_as_records(command, by_overlap):
    records = [
        {"id": "fire", "text": "It rains."},
        {"documents": ["No.", {"title": "Mill", "text": 'The "fire" was\nin 1911.'}]},
    ]
    write({"a.jsonl": "\n".join([json.dumps(records[0]), "{broken", json.dumps(records[1])])})
    status, output, errors = command("search", "fire", "notes", "--format", "json")
    (hit,) = map(json.loads, output.splitlines())
    assert (hit["text"], hit["line"], status, "a.jsonl, line 2" in errors) == ('The "fire" was\nin 1911.', 3, 2, True)
    assert files_for("mill") == ["a.jsonl"]


def test_a_passage_is_found_by_meaning_also_after_files_change():
    others = {"hills.txt": "Granite hills rise north of the river.", "soup.txt": "Simmer the lentils with onion."}
    write(others | {"clinic.txt": "The physician examines patients at the hospital."})
    with SearchIndex("notes") as index:
        assert not index.candidates("Where can I see a doctor?", 9, by_meaning=False)
        assert [Path(one.file).name for one, _ in index.candidates("Where can I see a doctor?", 9)] == ["clinic.txt"]
        os.remove("notes/clinic.txt")
        write({"garage.txt": "A mechanic repairs every vehicle."})
        index.update()
        assert not index.candidates("Where can I see a doctor?", 9)
        assert Path(index.candidates("Who can fix my car?", 9)[0][0].file).name == "garage.txt"


def test_passages_in_the_questions_language_come_first():
    english = (
        "The hotel in Berlin has a sauna, and it is open to all of our guests on every day of the week, until late."
    )
    german = "Das Hotel in Berlin hat eine Sauna, und sie ist für alle Gäste an jedem Tag der Woche bis spät offen."
    write({"a.txt": english, "b.txt": german, **{f"c{number}.txt": f"Wool {number}." for number in range(4)}})
    assert files_for("Is there a sauna in the Berlin hotel?", True)[0] == "a.txt"
    assert files_for("Gibt es eine Sauna im Hotel in Berlin?", True)[0] == "b.txt"


def test_a_short_function_is_one_passage():
    functions = [
        f"def add_{number}(a, b):\n" + "    a = a + b + 1\n" * lines + "    return a"
        for number, lines in enumerate([1, 6, 2])
    ]
    assert [one.text for one in document_passages(Document.from_text("\n\n\n".join(functions), "sums.py"))] == functions
