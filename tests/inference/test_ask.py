import re

import pytest

from gistnlp.documents import Place
from gistnlp.gist import Gist
from gistnlp.inference import Answer, ExtractiveReader, ask
from tests.gist.retrieval.notes import NOTES, PLACES, write
from tests.serving.support import overlap_gist


@pytest.fixture(autouse=True)
def _by_overlap(monkeypatch):
    monkeypatch.setattr(Gist, "load", overlap_gist)


class LastWord(ExtractiveReader):
    """Answers with the last word of each passage. Each passage's logit is `step` more than the one's before."""

    def __init__(self, step=0):
        self.step = step

    def answers(self, question, passages):
        self.read = passages
        words = [re.search(r"\w+(?=\W*$)", passage) for passage in passages]
        return [(self.step * index, Answer(word[0], index, *word.span(), 0.8)) for index, word in enumerate(words)]


def test_ask_reads_only_the_best_sentences_and_declines_a_weak_answer():
    write(NOTES)
    reader = LastWord()
    found, unshared = ask(reader, "notes", ["When was the fire?", "Zebras?"])
    assert NOTES["mill.txt"][found["start"] : found["end"]] == found["answer"] == "1911"
    assert found["sentence"] == "The fire was in 1911."
    assert (unshared["answer"], unshared["file"], unshared["retrieved"]) == ("", None, 0)
    (declined,) = ask(reader, "notes", ["When was the fire?"], min_score=0.9)
    assert reader.read == ["The fire was in 1911."]
    assert (declined["answer"], declined["file"], declined["retrieved"]) == ("", None, 1)


@pytest.mark.parametrize(("question", "place"), PLACES)
def test_ask_names_the_place(question, place):
    write(NOTES)
    (result,) = ask(LastWord(), "notes", [question])
    assert f"{result['file']}, {Place(result['line'], time=result.get('time'))}" == f"notes/{place}"


@pytest.mark.parametrize(("step", "answer"), [(1.3, "1911"), (1.5, "1912")])
def test_the_reader_overrules_the_detector_only_when_it_is_much_surer(step, answer, monkeypatch):
    # The evidence is 1 and 1/2, and 2 ln 2 is 1.39.
    monkeypatch.setattr("gistnlp.gist.retrieval.hits._FIRST_PASS_WEIGHT", 0)
    write({"one.txt": "The mill fire was in 1911.", "two.txt": "The fire was in 1912."})
    assert ask(LastWord(step), "notes", ["Mill fire?"])[0]["answer"] == answer
