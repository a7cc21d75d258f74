import zipfile
from collections import Counter
from pathlib import Path

import pytest

from gistnlp.data import CountedVocabulary, read_any_vectors, read_vectors
from gistnlp.errors import DataError

VECTORS = "cat 1 2\ndog 3 4\n"


def zipped(*names):
    with zipfile.ZipFile("vectors.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, "" if name.endswith("/") else VECTORS)
    return "vectors.zip"


@pytest.mark.parametrize("names", [["v.txt"], ["glove/", "glove/v.txt", "glove/.DS_Store", "__MACOSX/glove/._v.txt"]])
def test_the_only_file_of_a_zip_is_opened(names):
    path = zipped(*names)
    for vectors in (read_vectors(path, 2, {"dog"}), read_any_vectors(path, {"dog"})):
        assert {word: vector.tolist() for word, vector in vectors.items()} == {"dog": [3, 4]}
    settings = {"pretrained_files": {"tokens": path}, "min_pretrained_embeddings": {"tokens": -1}}
    assert CountedVocabulary({"tokens": Counter()}, **settings).get_tokens()[2:] == ["cat", "dog"]


def test_a_zip_of_several_files_says_how_to_name_one():
    with pytest.raises(DataError, match=r"2 files \(50d.txt, 100d.txt\).*vectors.zip!50d.txt"):
        read_vectors(zipped("50d.txt", "100d.txt"), 2, {"dog"})
    assert list(read_vectors("vectors.zip!50d.txt", 2, {"dog"})) == ["dog"]


def test_a_zip_that_is_cut_off_is_named():
    path = Path(zipped("v.txt"))
    path.write_bytes(path.read_bytes()[:40])
    with pytest.raises(DataError, match=r"vectors\.zip is a zip that cannot be read"):
        read_vectors(str(path), 2, {"dog"})
