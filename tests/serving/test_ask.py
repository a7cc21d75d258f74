import re

import pytest

from gistnlp.documents import Place
from gistnlp.gist import Gist
from gistnlp.inference import Answer, ExtractiveReader, ask
from tests.serving.notes import NOTES, PLACES, write
from tests.serving.support import overlap_gist


@pytest.fixture(autouse=True)
def _by_overlap(monkeypatch):
    monkeypatch.setattr(Gist, "load", overlap_gist)


class LastWord(ExtractiveReader):
    """Answers with the last word of the first passage."""

    def __init__(self, probability=0.8):
        self.probability = probability

    def answer(self, question, passages):
        self.read = passages
        word = passages and re.search(r"\w+(?=\W*$)", passages[0])
        return Answer(word[0], 0, *word.span(), self.probability) if word else None


def test_ask_reads_only_the_best_sentences_and_declines_a_weak_answer():
    write(NOTES)
    reader = LastWord()
    found, unshared = ask(reader, "notes", ["When was the fire?", "Zebras?"])
    assert NOTES["mill.txt"][found["start"] : found["end"]] == found["answer"] == "1911"
    assert (unshared["answer"], unshared["file"], unshared["retrieved"]) == ("", None, 0)
    (declined,) = ask(reader, "notes", ["When was the fire?"], min_score=0.9)
    assert reader.read == ["The fire was in 1911."]
    assert (declined["answer"], declined["file"], declined["retrieved"]) == ("", None, 1)


@pytest.mark.parametrize(("question", "place"), PLACES)
def test_ask_names_the_place(question, place):
    write(NOTES)
    (result,) = ask(LastWord(), "notes", [question])
    assert f"{result['file']}, {Place(result['line'], time=result.get('time'))}" == f"notes/{place}"
