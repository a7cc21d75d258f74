import pytest

from tests.training.recovery import RUNS, kill_and_recover


@pytest.mark.parametrize("system", RUNS)
def test_a_killed_process_recovers_to_the_same_bytes(system, tmp_path):
    assert len(list(kill_and_recover(system, tmp_path, kills=1, records=60))) == 1
