import json
import random
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import ttest_rel

import gistnlp
from gistnlp.reports.significance import jackknife, over_records
from tests.commands.test_report import Page
from tests.systems import classifier, opinions


def mean(predictions, records):
    return {"mean": np.mean(predictions)}


def difference(ours, theirs):
    return over_records(*(jackknife(mean, [(value, {}) for value in side])["mean"] for side in (ours, theirs)))


@pytest.mark.parametrize("size", [3, 40, 200])
def test_for_a_mean_it_is_the_paired_t_test(size):
    ours, theirs = np.random.default_rng(size).normal(size=(2, size))
    assert difference(ours, theirs).p_value() == pytest.approx(ttest_rel(ours, theirs).pvalue)


def test_in_groups_it_finds_a_difference_by_chance_one_time_in_twenty():
    generator = np.random.default_rng(0)
    found = [difference(*generator.random((2, 400)) < 0.8).p_value() < 0.05 for _ in range(60)]
    assert sum(found) <= 7


def test_a_difference_that_never_varies():
    assert (difference([1, 0], [1, 0]).p_value(), difference([1] * 4, [0] * 4).p_value()) == (1, 1 / 8)


def noisy(count, seed):
    generator = random.Random(seed)
    return [record | {"text": "a film"} if generator.random() < 0.3 else record for record in opinions(count)]


def train(name, rate, test, seeds=1):
    config = classifier(**{"trainer.optimizer.lr": rate}, evaluate_on_test=True)
    gistnlp.training.train_seeds(config, seeds, name, data={"train": opinions(32), "dev": opinions(4), "test": test})


def test_the_report_pairs_two_runs_record_by_record(command):
    test = noisy(30, 0)
    train("slow", 0, test)
    train("quick", 0.1, test)
    slow, quick = (
        [
            one["label"] == record["label"]
            for one, record in zip(gistnlp.evaluate(run, test).predictions, test, strict=True)
        ]
        for run in ("slow/seed_0", "quick/seed_0")
    )
    expected = ttest_rel(np.array(quick, float), np.array(slow, float))
    low, high = expected.confidence_interval()
    cell = f"({100 * low:+.1f} to {100 * high:+.1f}), p = {expected.pvalue:.2g}"
    assert cell in command("report", "slow/seed_0", "quick/seed_0", "--samples", 0)[1]
    assert cell in Page().source


def test_runs_on_other_test_records_get_no_interval(command):
    train("a", 0.1, noisy(30, 0), seeds=2)
    train("b", 0.1, noisy(30, 1), seeds=2)  # The same labels, with other texts.
    for _ in range(2):
        output = command("report", "a", "b", "--samples", 0)[1]
        assert "The test records of b are not those of a." in output
        assert (Page().rows["test accuracy"], "p =" in output) == (["other records"], False)
        assert " to " in Page().rows["validation loss"][0]
        for path in Path().glob("*/seed_*/scored_*"):  # As in a stored run folder that has neither file.
            path.unlink()


def test_a_test_file_that_changed_under_its_name_is_other_records(command):
    for name, seed in (("a", 0), ("b", 1)):
        Path("test.jsonl").write_text("".join(f"{json.dumps(record)}\n" for record in noisy(30, seed)))
        train(name, 0.1, "test.jsonl")
    assert "The test records of b are not those of a." in command("report", "a", "b", "--samples", 0)[1]
