import tempfile
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gistnlp.config import parse
from gistnlp.data import Vocabulary
from gistnlp.data.vocabulary.files import read_vocabulary, write_vocabulary
from gistnlp.errors import DataError


def build(counts=None, **settings):
    return parse(Vocabulary, settings).construct(counts={"tokens": Counter(counts)})


@given(st.lists(st.text("a \n\r\x85\x0bé", min_size=1), unique=True))
def test_any_token_survives_the_files(tokens):
    stored = {"a/b": ["@@UNKNOWN@@", *tokens]}
    with tempfile.TemporaryDirectory() as folder:
        write_vocabulary(Path(folder), stored, ["*tags"])
        assert read_vocabulary(folder) == {"tokens": stored, "non_padded_namespaces": ["*tags"]}


def test_allennlps_files_saved_on_windows():
    Path("non_padded_namespaces.txt").write_bytes(b"*labels\r\n")
    Path("tokens.txt").write_bytes(b"\xef\xbb\xbf<unk>\r\nthe\r\n")
    Path("labels.txt").write_bytes(b"yes\r\nno\r\n")
    vocab = build(type="from_files", directory=".", oov_token="<unk>")
    assert vocab._tokens == {"labels": ["yes", "no"], "tokens": ["@@PADDING@@", "<unk>", "the"]}
    assert Vocabulary(**vocab.to_json())._tokens == vocab._tokens
    with pytest.raises(DataError, match="not a vocabulary's folder or an archive"):
        build(type="from_files", directory="tokens.txt")


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, "abc"),
        ({"only_include_pretrained_words": True}, "b"),
        ({"min_pretrained_embeddings": {"tokens": 1}}, "abcz"),
    ],
)
def test_pretrained_words(settings, expected):
    Path("vectors.txt").write_text("3 2\nz 1 1\nb 1 1\nc 1 1\n")
    vocab = build("aaabbcd", min_count={"tokens": 2}, pretrained_files={"tokens": "vectors.txt"}, **settings)
    assert "".join(vocab._tokens["tokens"][2:]) == expected
