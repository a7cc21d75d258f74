import os

import pytest
import torch
from hypothesis import HealthCheck, settings

import gistnlp
from gistnlp.commands import main
from tests.support import tiny

settings.register_profile(
    "seeded", derandomize=True, max_examples=40, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
os.environ["HF_HUB_OFFLINE"] = "1"


@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory):
    os.environ["GISTNLP_CACHE"] = str(tmp_path_factory.mktemp("tokens"))
    os.environ["CACHED_PATH_CACHE_ROOT"] = str(tmp_path_factory.mktemp("downloads"))
    os.environ["OMP_NUM_THREADS"] = "1"
    torch.set_num_threads(1)


@pytest.fixture(autouse=True)
def _seeded_and_elsewhere(tmp_path, monkeypatch):
    torch.manual_seed(0)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """The run folder of a small Dial2Desc that has learned the sample."""
    folder = tmp_path_factory.mktemp("trained")
    config = tiny("dial2desc", width=32, records=800)
    overrides = {"trainer.num_epochs": 6, "trainer.optimizer.lr": 0.01, "data_loader.batch_sampler.batch_size": 16}
    # Layers this narrow need less dropout, and a longer warm-up for their higher rate.
    rates = ["dropout", "encoder.dropout", "encoder.memory.dropout_prob", "decoder.dropout_prob"]
    overrides |= {f"model.{name}": 0.1 for name in rates} | {"trainer.learning_rate_scheduler.warmup_ratio": 0.08}
    overrides["model.source_embedder.token_embedders.tokens.word_dropout"] = 0.05
    gistnlp.train(config, folder, overrides=overrides)
    return folder


@pytest.fixture
def command(capsys):
    """Run the `gistnlp` command in this process, and return its status, output and errors."""

    def run(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def no_java(monkeypatch):
    """METEOR takes seconds to start, so most tests go without it."""
    monkeypatch.setenv("PATH", "")
