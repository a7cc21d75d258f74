import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gistnlp.data.tokenizers.tokenizer import SpacyTokenizer, WordTokenizer
from gistnlp.language import ENGLISH


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Lee paid $3.50 at 5 p.m. on Jan. 5.", "He left the U.S.", "The U.S. Army stayed."],
        ['"Really?" she asked.', '"Yes."', "It's J. Doe's."],
        ["he left .", "mr. lee stayed .", "why ?"],
        ["A title\n", "A line that is long enough to have been wrapped by\nMonday's editor."],
        ["The list below is long enough to look wrapped:\r\n", "- one\r\n", "- two\r\n\r\n", "done"],
        ["Steps\n", "1. Stop it.\n", "2. Start it."],
        ["你好。", "再见！"],
        ["The mill dates from 1820.[4]", "Who built it?[b][12]", "Nobody knows.[citation needed]", "It is shut."],
        ["We follow Okoro et al. [3] and Wu et al. (2019) here.", "See Fig. 2 and Sec. 4.", "It is by Li et al."],
        ["Turn to Appendix B.", "Tables follow.", "We chose plan C.", "It was J. A. Smith's."],
        ["He ran Tolland Mfg. & Dist. for years.", "Roe v. Wade is No. 5.", "She said no.", "Peter left."],
        ["Do this: 1. Open the lid.", "2. Go to step 3.", "3. Pour", "4. Wait."],
        ["4.2. Fees are due monthly.", "**Late fees apply.**", "Ask an http.Client for them."],
        ["ok so I sent it.", "did Ana reply?", "not yet"],
        ["I was... I mean . . . it is fine.", "mRNA is not."],
    ],
)
def test_sentences(sentences):
    text = "".join(sentence if sentence.endswith(("\n", "。")) else f"{sentence} " for sentence in sentences)
    assert [text[start:end] for start, end in ENGLISH.sentences(text)] == [sentence.strip() for sentence in sentences]


def test_a_missing_space_and_a_sentence_without_end():
    assert ENGLISH.sentences("It has a fan.Con: it is loud.It is cheap.") == [(0, 13), (13, 29), (29, 41)]
    text = "word " * 59 + "end; " + "word " * 160
    assert [len(text[start:end].split()) for start, end in ENGLISH.sentences(text)] == [60, 100, 60]


def test_stems():
    assert ENGLISH.stems("When was the FIRE? It's the first café's refunds.") == ["fire", "first", "cafe", "refund"]
    assert ENGLISH.stems("ﬂooded_fields 北京") == ["flood", "field", "北", "京"]


@given(st.text('aA1 .?"\n。', max_size=40))
def test_sentences_lose_nothing(text):
    assert "".join("".join(text[start:end].split()) for start, end in ENGLISH.sentences(text)) == "".join(text.split())


@pytest.mark.parametrize("unit", [".", " ", "\n", "a", "1", "1.", "a.", "' ", "a'", "a-", ". ", ".[1]", "a, "])
def test_runs_of_one_thing_take_linear_time(unit):
    text, started = unit * 60_000 + "é", time.process_time()
    ENGLISH.sentences(text)
    WordTokenizer(split_compounds=True).tokenize(text)
    assert time.process_time() - started < 3


def test_singulars():
    assert list(map(ENGLISH.singular, ["ferries", "cars", "glass", "bus", "ties"])) == [
        "ferry",
        "car",
        "glass",
        "bus",
        "tie",
    ]


def test_raw_text_gives_the_tokens_of_the_training_text():
    raw = "(AP)The 35-year-old can’t run 10km; “I cannot,” said Mr. O'Neil of the U.S. team — he's gonna pay £1,200.50."
    trained_on = " ".join(SpacyTokenizer().tokenize(raw)).lower()
    tokenizer = WordTokenizer(split_compounds=True)
    assert tokenizer.tokenize(raw) == tokenizer.tokenize(trained_on)
    assert tokenizer.tokenize(raw)[4:14] == ["35", "-", "year", "-", "old", "ca", "n't", "run", "10", "km"]
