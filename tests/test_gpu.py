import pytest
import torch

import gistnlp
from tests.systems import SYSTEMS, config_of

pytestmark = [pytest.mark.gpu, pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")]


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_model_trained_on_a_gpu_scores_alike_on_the_cpu(system, no_java):
    config = config_of(system, **{"trainer.cuda_device": 0, "trainer.use_amp": True})
    metrics = gistnlp.train(config, "run")
    on_cpu = gistnlp.evaluate("run", config["validation_data_path"], cuda_device=-1).metrics
    assert on_cpu["loss"] == pytest.approx(metrics["best_validation_loss"], rel=1e-2)
