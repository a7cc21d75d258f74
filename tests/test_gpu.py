import copy

import pytest
import torch

import gistnlp
from gistnlp.testing import _assert_close
from gistnlp.training.schedulers import Clock
from gistnlp.training.updater import Updater
from tests.support import tiny
from tests.systems import SYSTEMS, WAITLESS, config_of, parts_of, records_of

pytestmark = [pytest.mark.gpu, pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")]


@pytest.mark.parametrize("use_amp", [False, True])
@pytest.mark.parametrize("system", SYSTEMS)
def test_a_model_trained_on_a_gpu_scores_alike_on_the_cpu(system, use_amp, no_java, monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)
    config = config_of(system, **{"trainer.cuda_device": 0, "trainer.use_amp": use_amp})
    metrics = gistnlp.train(config, "run")
    on_cpu = gistnlp.evaluate("run", config["validation_data_path"], cuda_device=-1).metrics
    assert on_cpu["loss"] == pytest.approx(metrics["best_validation_loss"], rel=1e-2)
    records = records_of(system)[:4]
    here, there = (gistnlp.Predictor.from_path("run", cuda_device=n).predict_batch_json(records) for n in (-1, 0))
    assert len(here) == len(records) > 0
    _assert_close(here, there, 1e-3, "The GPU's predictions differ from the CPU's")


def test_search_on_a_gpu_finds_what_the_cpu_does(trained):
    records = records_of("dial2desc", "validation_data_path")
    here, there = (gistnlp.Predictor.from_path(trained, cuda_device=n).predict_batch_json(records) for n in (-1, 0))
    assert here == there


@pytest.mark.parametrize("groups", [[[range(4)], [range(4, 8)], [[3, 2, 1, 0]]], [[range(4), range(4, 7)]] * 2])
@pytest.mark.parametrize("name", ["baselines/onmt_brnn", "baselines/pgn", "teacher_coverage", "dial2desc"])
def test_a_gpu_gets_the_gradients_of_the_cpu(name, groups, monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)
    model, phase, dataset = parts_of(tiny(name))
    other = parts_of(tiny(name))[0].cuda()
    other.load_state_dict(copy.deepcopy(model.state_dict()))
    sides = [
        (Updater(phase, one, False), dataset.batcher(one.vocab, at)) for one, at in [(model, "cpu"), (other, "cuda")]
    ]
    for group in groups:
        found = []
        for updater, gather in sides:
            totals = updater._accumulate([(gather(rows), len(rows)) for rows in group])
            found.append(
                [totals.cpu().float(), *(one.grad.cpu() for one in updater.parameters if one.grad is not None)]
            )
            updater.optimizer.zero_grad()
        torch.testing.assert_close(*found, rtol=1e-3, atol=1e-5)


@pytest.mark.parametrize("system", [*WAITLESS, "classifier_small"])
def test_the_host_does_not_wait_inside_a_step(system):
    model, phase, dataset = parts_of(config_of(system))
    updater, gather = Updater(phase, model.cuda(), True), dataset.batcher(model.vocab, "cuda")
    try:
        for mode in ("default", "error"):
            torch.cuda.set_sync_debug_mode(mode)
            totals, *_ = updater.update([(gather(range(2)), 2)], Clock(1, 10, 0, [], 1)).values()
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert totals.isfinite().all()


def test_a_compiled_model_learns_as_an_eager_one_does(no_java):
    config = tiny("dial2desc", **{"trainer.cuda_device": 0, "trainer.use_amp": True})
    eager, compiled = (gistnlp.train(config, str(on), overrides={"trainer.compile": on}) for on in (False, True))
    assert compiled["best_validation_loss"] == pytest.approx(eager["best_validation_loss"], rel=0.05)
