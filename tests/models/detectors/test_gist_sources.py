import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from torch.testing import assert_close

from gistnlp.data import Vocabulary
from gistnlp.models.detectors import gist_sources
from tests.support import text_batch
from tests.systems import DETECTOR, SYSTEMS, config_of, parts_of


def test_a_thread_may_empty_the_cache_while_another_is_scoring(monkeypatch):
    source = gist_sources.DetectorSource(Vocabulary(), DETECTOR).eval()
    known, both, other = (text_batch(texts)[0] for texts in (["the oil"], ["the oil", "a spill"], ["no"]))
    expected = gist_sources.DetectorSource(Vocabulary(), DETECTOR).eval()(both)
    source(known)

    def interrupt(*_):
        hook.remove()
        monkeypatch.setattr(gist_sources, "_REMEMBERED_TOKENS", 0)
        with ThreadPoolExecutor(1) as pool:
            pool.submit(source, other).result(timeout=30)

    hook = source.detector.register_forward_pre_hook(interrupt)
    assert_close(source(both), expected)


def test_a_trainable_detector_scores_a_repeated_text_once_and_learns_from_each_copy():
    source = gist_sources.DetectorSource(Vocabulary(), DETECTOR, trainable=True).eval()
    texts = ["the oil spill", "no", "the oil spill", "a ferry sank there", "no"]
    alone = [source(text_batch([text])[0])[0] for text in texts]
    sizes = []
    source.detector.register_forward_hook(lambda _, __, outputs: sizes.append(len(outputs["log_scores"])))
    together = [row[: len(one)] for row, one in zip(source(text_batch(texts)[0]), alone, strict=True)]
    assert sizes == [3]
    assert_close(together, alone)

    def gradients(rows):
        return torch.autograd.grad(sum(weight * row[0] for weight, row in enumerate(rows, 1)), [*source.parameters()])

    assert_close(gradients(together), gradients(alone), atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize("system", sorted({"classifier_small", "classifier"} & set(SYSTEMS)))
def test_a_model_with_a_detector_and_its_reader_can_be_pickled(system):
    model, _, dataset = parts_of(config_of(system, records=8))
    batch = dataset.batcher(model.eval().vocab)(range(2))
    copy, reader = pickle.loads(pickle.dumps((model, dataset.reader)))
    with torch.no_grad():
        assert_close(copy(**batch)["loss"], model(**batch)["loss"])
    assert reader.tokenizer.tokenize("the oil spill") == dataset.reader.tokenizer.tokenize("the oil spill")
