import zipfile
from collections import Counter
from pathlib import Path

import pytest

import gistnlp
from gistnlp.archive import load_archive
from gistnlp.data.vocabulary.kinds import CountedVocabulary
from gistnlp.data.vocabulary.vectors import read_any_vectors, read_vectors
from gistnlp.errors import DataError
from tests.support import tiny, write_lines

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


def test_the_classifier_trains_its_unknown_word_and_keeps_the_vectors_of_unseen_words():
    Path("vectors.txt").write_text("good 1 2\nsuperb 3 4\nrare 5 6\n")
    write_lines("train.jsonl", [{"text": "good " * 30, "label": 1}, {"text": "bad " * 30, "label": 0}] * 4)
    table = "model.text_field_embedder.token_embedders.tokens"
    changes = {f"{table}.pretrained_file": "vectors.txt", f"{table}.pretrained_words": 2, "model.gist": None}
    changes |= {"train_data_path": "train.jsonl", "validation_data_path": "train.jsonl", "trainer.use_amp": False}
    for run, rate in (("slow", 0.001), ("fast", 0.01)):
        gistnlp.train(tiny("classifier", width=2, **changes, **{"trainer.optimizer.lr": rate}), run)
    Path("vectors.txt").unlink()
    slow, fast = (load_archive(run).model for run in ("slow", "fast"))
    assert fast.vocab.get_tokens()[2:] == ["good", "bad", "superb"]
    first, second = (next(one for one in model.parameters() if one.shape == (5, 2)) for model in (slow, fast))
    assert first[4].tolist() == second[4].tolist() == [3, 4]
    assert first[1].tolist() != second[1].tolist()
