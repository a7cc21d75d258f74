import pytest
import torch

from gistnlp import devices
from gistnlp.errors import ConfigurationError
from gistnlp.training.updater import Updater
from tests.systems import config_of, parts_of


def test_a_card_that_torch_cannot_use_is_not_chosen(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert devices.choose_device(None).type == "cpu"
    with pytest.raises(ConfigurationError, match="0 GPUs here that torch can use"):
        devices.choose_device(0)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert devices.choose_device(None) == torch.device("cuda", 0)


@pytest.mark.parametrize("is_safe", [False, True])
def test_autocast_caches_weights_only_where_that_keeps_their_gradients(is_safe, monkeypatch):
    monkeypatch.setattr(devices, "_cache_keeps_gradients", lambda: is_safe)
    with devices.mixed_precision(torch.nn.Identity(), torch.device("cpu")):
        assert torch.is_autocast_cache_enabled() == is_safe


def test_a_discriminator_that_first_runs_without_gradients_gets_them_all():
    from gistnlp.config import parse
    from gistnlp.training.experiment import Experiment

    model, _, dataset = parts_of(config := config_of("cross_aligned"))
    phases = parse(Experiment, config).construct().trainer.all_stages()[-1].all_phases()
    updater = Updater(next(phase for phase in phases if phase.loss == "discriminator_loss"), model, bfloat16=True)
    gather = dataset.batcher(model.vocab)
    updater._accumulate([(gather(range(8)), 8), (gather(range(8, 16)), 8)])
    assert all(parameter.grad is not None for parameter in updater.parameters)
