import pytest
from hypothesis import given
from hypothesis import strategies as st

from gistnlp.config import parse
from gistnlp.data import Tokenizer
from gistnlp.data.tokenizers.tokenizer import WordTokenizer
from gistnlp.language.tokens import detokenize

TEXTS = st.text(st.sampled_from(list("abstn1 .,'’-\"(\n\x85é東İ😀")), max_size=30)


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ("He can’t pay $3.50, can he?", "he ca n't pay $ 3.50 , can he ?"),
        ("The U.S. team's well-known “win”...", 'the u.s. team \'s well-known " win " ...'),
        ("Cafe\u0301!", "café !"),
        ("`` ok '' -LRB- o'clock -RRB- — I'd", "\" ok \" ( o'clock ) -- i 'd"),
    ],
)
def test_raw_and_tokenised_text_give_the_same_tokens(raw, expected):
    assert WordTokenizer().tokenize(raw) == WordTokenizer().tokenize(expected) == expected.split()


@pytest.mark.parametrize("name", ["whitespace", "spacy", "words"])
@given(text=TEXTS)
def test_spans_cover_everything_but_white_space_in_order(name, text):
    tokenizer = parse(Tokenizer, name).construct()
    spans = tokenizer.spans(text)
    assert "".join(text[start:end] for start, end in spans) == "".join(text.split())
    assert len(tokenizer.tokenize(text)) == len(spans)


@given(TEXTS)
def test_dropping_punctuation_keeps_spans_and_tokens_aligned(text):
    tokenizer = WordTokenizer(lowercase=False, keep_punctuation=False)
    assert [text[start:end].replace("’", "'") for start, end in tokenizer.spans(text)] == tokenizer.tokenize(text)


@pytest.mark.parametrize("text", ["he's \"here\", isn't he?", "it costs $3.50 (or 5%).", "a man's t-shirt"])
def test_detokenizing_restores_ordinary_text(text):
    assert detokenize(WordTokenizer().tokenize(text)) == text


def test_characters_bytes_and_marks():
    settings = {"type": "character", "byte_encoding": "utf-8", "lowercase_characters": True, "start_tokens": [259]}
    tokenizer = parse(Tokenizer, settings).construct()
    assert tokenizer.tokenize("A É") == ["259", "a", " ", "\xc3", "\xa9"]
    assert tokenizer.spans("A É") == [(0, 0), (0, 1), (1, 2), (2, 3), (2, 3)]
    assert tokenizer.tokenize("") == []
