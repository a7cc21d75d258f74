"""What can be checked of the GPU's paths without one."""

import pytest

from tests.systems import WAITLESS, config_of, parts_of


@pytest.mark.parametrize("system", WAITLESS)
def test_a_step_reads_nothing_back_from_the_device(system):
    """Tensors on `meta` have no values, so reading one raises."""
    model, phase, dataset = parts_of(config_of(system, records=8))
    batch = dataset.batcher(model.to("meta").vocab, "meta")(range(2))
    loss = getattr(model, phase.loss or "forward")(**batch)["loss"]
    loss.backward()
    assert {one.grad.device.type for one in model.parameters() if one.grad is not None} == {"meta"}
