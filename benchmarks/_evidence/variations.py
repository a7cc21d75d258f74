"""Training records as users pose them: reworded, misspelt or cut to keywords, on short texts, or with no answer."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from _evidence.training_data import Record
from gistnlp.gist.scoring.vectors import WordVectors
from gistnlp.language import ENGLISH

REWORDED, KEYWORDS, MISSPELT = 0.2, 0.1, 0.05
UNANSWERED, OFF_TOPIC, SHORT, TITLED, ASKED_IN_TEXT = 0.14, 0.02, 0.2, 0.5, 0.4
"""The share of the records that each variation is tried on."""
SINGLE_ANSWER = {
    *("qed", "selqa", "covidqa", "fairytaleqa", "molweni", "tatqa", "scifact", "softwarefaq", "medquad", "epqa"),
    *("wtq", "norquad", "faquad", "arcd", "jaquad", "cmrc2018"),
}
"""The sets whose texts no longer answer a question once its evidence is taken out."""
QUESTIONS_AND_ANSWERS = {"softwarefaq", "medquad"}
"""The sets whose evidence stood under its question, as it does in a real list of frequent questions."""

_WORD = re.compile(r"\b[a-z]{3,}\b")
_COMMON_WORDS, _LEAST_COSINE = 9000, 0.55


def near_synonyms(texts: Iterable[str], vectors: WordVectors) -> dict[str, list[str]]:
    """For the stems of common words that are no names, up to three words of like meaning and unlike spelling."""
    counts = Counter(word for text in texts for word in re.findall(r"\b[A-Za-z][a-z]{2,}\b", text))
    words: dict[str, str] = {}
    for word, count in counts.most_common():
        if word.islower() and count > 2 * counts[word.title()] and len(words) < _COMMON_WORDS:
            words |= {stem: word for stem in ENGLISH.stems(word) if stem in vectors and stem not in words}
    stems, directions, found = list(words), vectors.lookup(words)[0], {}
    for stem, direction in zip(stems, directions, strict=True):
        cosines = directions @ direction
        near = [stems[index] for index in sorted((cosines > _LEAST_COSINE).nonzero()[0], key=lambda at: -cosines[at])]
        found[stem] = [words[one] for one in near if one[:4] not in stem and stem[:4] not in one][:3]
    return found


class Variations:
    """Changes records at random. The same calls in the same order give the same results."""

    def __init__(self, synonyms: dict[str, list[str]], seed: int) -> None:
        self._synonyms, self._chance = synonyms, random.Random(seed)

    def varied(self, name: str, record: Record, others: Sequence[Record]) -> Record:
        """A record of the set `name`, whose other records are `others`."""
        record = {key: record[key] for key in ("id", "question", "answers", "documents", "spans") if key in record} | {
            "language": record.get("language", "en")
        }
        if record.get("spans"):
            record = self._with_other_text(name, record, others)
        if not self._happens(TITLED):
            record["documents"] = [{"text": one["text"]} for one in record["documents"]]
        if record["language"] == "en":
            for share, change in ((REWORDED, self._reworded), (KEYWORDS, _keywords), (MISSPELT, self._misspelt)):
                if self._happens(share):
                    record["question"] = change(record["question"])
        return record

    def _happens(self, share: float) -> bool:
        return self._chance.random() < share

    def _with_other_text(self, name: str, record: Record, others: Sequence[Record]) -> Record:
        if self._happens(SHORT):
            record = self._shortened(record)
        if name in SINGLE_ANSWER and self._happens(UNANSWERED):
            return _without_evidence(record)
        if name in SINGLE_ANSWER and self._happens(OFF_TOPIC):
            documents = self._chance.choice(others)["documents"]
            if not any(one in record["documents"] for one in documents):
                return record | {"documents": documents, "spans": [], "answers": []}
        if name in QUESTIONS_AND_ANSWERS and len(record["documents"]) == 1 and self._happens(ASKED_IN_TEXT):
            return _with_questions(record, [one for one in others if one["documents"] == record["documents"]])
        return record

    def _shortened(self, record: Record) -> Record:
        """Only the lines around the evidence, if it is in one document."""
        numbers, starts, ends = zip(*record["spans"], strict=True)
        if len(set(numbers)) > 1:
            return record
        document = record["documents"][numbers[0]]
        text = document["text"]
        start = text.rfind("\n", 0, max(0, min(starts) - self._chance.randrange(700))) + 1
        end = f"{text}\n".find("\n", min(len(text), max(ends) + self._chance.randrange(700)))
        if text.startswith("|", start):  # A table needs its header.
            return record
        spans = [[0, first - start, last - start] for first, last in zip(starts, ends, strict=True)]
        return record | {"documents": [document | {"text": text[start:end]}], "spans": spans}

    def _reworded(self, question: str) -> str:
        def replacement(word: re.Match[str]) -> str:
            choices = [one for stem in ENGLISH.stems(word[0]) for one in self._synonyms.get(stem, ())]
            return self._chance.choice(choices) if choices and self._happens(0.6) else word[0]

        return _WORD.sub(replacement, question)

    def _misspelt(self, question: str) -> str:
        """One letter of a long word is left out, doubled, changed, or swapped with the next."""
        if not (words := [word for word in _WORD.finditer(question) if len(word[0]) > 4]):
            return question
        word = self._chance.choice(words)
        at = self._chance.randrange(word.start() + 1, word.end() - 1)
        one, two = question[at : at + 2]
        slip = self._chance.choice([two, one + one + two, self._chance.choice("aeiou") + two, two + one])
        return question[:at] + slip + question[at + 2 :]


def _keywords(question: str) -> str:
    return " ".join(word for word in re.findall(r"[\w-]+", question.lower()) if ENGLISH.stems(word)) or question


def _without_evidence(record: Record) -> Record:
    """The same texts without their evidence, unless a short answer is still in them or little else is."""
    texts = [one["text"] for one in record["documents"]]
    for number, start, end in record["spans"]:
        texts[number] = texts[number][:start] + "\0" * (end - start) + texts[number][end:]
    texts = [re.sub("\0+(?: |(?<=\n\0)\n)?", "", text) for text in texts]
    rest = " ".join(texts).lower()
    if len(rest) < 100 or any(answer.lower() in rest for answer in record["answers"] if len(answer) > 3):
        return record
    documents = [one | {"text": text} for one, text in zip(record["documents"], texts, strict=True)]
    return record | {"documents": documents, "spans": [], "answers": []}


def _with_questions(record: Record, neighbours: Sequence[Record]) -> Record:
    """The text with each of its questions on a line above its answer."""
    questions = {one["spans"][0][1]: f"{one['question']}\n\n" for one in neighbours if one["spans"]}
    text = record["documents"][0]["text"]
    for start in sorted(questions, reverse=True):
        text = text[:start] + questions[start] + text[start:]

    def moved(offset: int) -> int:
        return offset + sum(len(line) for start, line in questions.items() if start <= offset)

    spans = [[0, moved(start), moved(end - 1) + 1] for _, start, end in record["spans"]]
    return record | {"documents": [record["documents"][0] | {"text": text}], "spans": spans}
