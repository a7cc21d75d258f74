from pathlib import Path

import pytest
from torch.testing import assert_close

from gistnlp.config import parse
from gistnlp.errors import ConfigurationError, DataError
from gistnlp.modules import TextFieldEmbedder, TokenEmbedder
from tests.support import text_batch

CHARACTERS = {"token_indexers": {"chars": "characters"}}
CHAR_CNN = {
    "type": "character_encoding",
    "embedding": {"embedding_dim": 4},
    "encoder": {"type": "cnn", "num_filters": 6, "ngram_filter_sizes": [5]},
}


def test_short_words_through_a_wide_char_cnn():
    batch, vocab, _ = text_batch(["I am ok", "an extraordinarily long word", ""], **CHARACTERS)
    embedder = parse(TextFieldEmbedder, {"token_embedders": {"chars": CHAR_CNN}}).construct(vocab=vocab)
    assert_close(embedder(text_batch(["I am ok"], vocab, **CHARACTERS)[0])[0], embedder(batch)[0, :3])
    assert embedder(batch).isfinite().all()


def test_an_embedder_without_its_indexer_is_explained():
    batch, vocab, _ = text_batch(["a"])
    embedder = parse(TextFieldEmbedder, {"token_embedders": {"token": {"embedding_dim": 2}}}).construct(vocab=vocab)
    with pytest.raises(ConfigurationError, match="Did you mean 'tokens'"):
        embedder(batch)


def pretrained(contents, **settings):
    Path("vectors.txt").write_text(contents)
    batch, vocab, dataset = text_batch([["cat", ". . .", "dog"]])
    config = {"embedding_dim": 2, "pretrained_file": "vectors.txt", **settings}
    embedder = parse(TokenEmbedder, config).construct(vocab=vocab)
    embedder.initialize(dataset)
    return embedder.embed(batch, "tokens")[0]


@pytest.mark.parametrize("header", ["", "3 2\n", "\ufeff"])
@pytest.mark.parametrize("scaled", [False, True])
def test_word_vectors_are_parsed_from_the_right(header, scaled):
    vectors = pretrained(header + ". . . 3 4 \r\n\ncat 1 -2e0\nroute 66 5 6\n", scaled=scaled, trainable=False)
    assert vectors[:2].flatten().tolist() == pytest.approx([1, -2, 3, 4])
    assert not vectors.requires_grad


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ("cat 1 2 3\n", "line 1: the vector has 3 numbers, but embedding_dim is 2"),
        ("cat 1 2\ndog 1\n", "line 2: the vector has 1 numbers"),
        ("cat 1 2\ndog 1 nan\n", "line 2: the vector of 'dog'"),
        ("bird 1 2\n", "no vector for any word"),
    ],
)
def test_bad_word_vectors(contents, message):
    with pytest.raises(DataError, match=message):
        pretrained(contents)
