import json
import re
import shutil
from html.parser import HTMLParser
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gistnlp
from gistnlp.reports.charts import Line, line_chart, ticks
from tests.support import ROOT, write_lines
from tests.systems import SYSTEMS, config_of, record_with

ATTACK = '"><script>alert(1)</script>\x1b[2J'


class Page(HTMLParser):
    """A page's tags, and the cells of each table row by its heading."""

    def __init__(self, path="report.html"):
        super().__init__()
        self.source, self.tags = Path(path).read_text(), set()
        self.feed(self.source)
        rows = re.findall(r"<tr[^>]*><th>([^<]+)</th>(.*?)</tr>", self.source, re.DOTALL)
        self.rows = {name: re.findall(r"<td>(.*?)</td>", cells, re.DOTALL) for name, cells in rows}

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        assert not {"src", "href"} & dict(attributes).keys()


def run_folder(name, config, *epochs):
    Path(name).mkdir()
    Path(name, "config.json").write_text(json.dumps(config))
    for number, metrics in enumerate(epochs):
        Path(name, f"metrics_epoch_{number}.json").write_text(json.dumps(metrics))


def test_scores_curves_and_differences_of_unfinished_runs(command):
    epochs = [{"training_loss": 11 - n, "validation_f1": n / 20, "best_validation_f1": n / 20} for n in range(11)]
    run_folder("a", {"same": 1, "trainer": {"stages": [{"lr": 1}]}, "note": ATTACK}, *epochs)
    run_folder("b<i>", {"same": 1, "trainer": {"stages": [{"lr": 2}]}}, {"training_loss": float("nan")})
    assert command("report", "a", "b<i>")[:2] == (0, "report.html\n")
    page = Page()
    assert [page.rows[key] for key in ("epochs", "validation f1", "trainer.stages.0.lr")] == [
        ["11", "1"],
        ["50.0", ""],
        ["1", "2"],
    ]
    assert "same" not in page.rows
    assert re.findall(r"<title>a, epoch (\d+): (\d+)<", page.source)[:11] == [
        (str(n), str(12 - n)) for n in range(1, 12)
    ]
    assert not {"script", "i"} & page.tags
    assert "nan" not in page.source


@pytest.mark.parametrize("system", SYSTEMS)
def test_every_model_shows_its_samples_and_its_weights_as_text(system, command):
    run_folder("run", {})
    shutil.copy(ROOT / "tests" / "released" / "1" / f"{system}.tar.gz", "run/model.tar.gz")
    records = write_lines("in.jsonl", [record_with(f"is it red {ATTACK}"), record_with("")])
    assert command("report", "run", "--input", records)[0] == 0
    page = Page()
    assert ("script" in page.tags, "\x1b" in page.source, page.source.count('class="sample"')) == (False, False, 2)
    assert ("gist" in page.rows) == (
        system in ("detector", "classifier", "classifier_small", "openqa_small", "arae", "bidaf")
    )
    assert ("co-attention" in page.rows) == (system == "dial2desc")


def test_a_runs_own_data_is_sampled_while_it_is_there(command):
    path = write_lines("dev.jsonl", [record_with("words to tag")])
    gistnlp.train(config_of("tagger", validation_data_path="dev.jsonl"), "run")
    assert command("report", "run")[0] == 0
    assert (Page().rows["tokens"], Page().rows["finished"]) == (["words to tag"], ["yes"])
    path.unlink()
    status, _, errors = command("report", "run", "--output-file", "run/report.html")
    assert (status, "pass --input" in errors, "validation accuracy" in Page("run/report.html").rows) == (0, True, True)


def test_mistakes(command):
    run_folder("run", {}, {})
    assert "not a run folder" in command("report", "run", "absent")[2]
    assert "also another" in command("report", "run", "--output-file", "run/config.json")[2]
    Path("run/metrics_epoch_0.json").write_text("{")
    assert "metrics_epoch_0.json is damaged" in command("report", "run")[2]
    assert not Path("report.html").exists()


def test_points_stand_where_the_axes_say():
    chart = line_chart("loss", [Line("a", "red", [(1, 0.0), (2, 10.0), (3, 5.0)])])
    assert 'points="46.0,156.0 177.0,8.0 308.0,82.0"' in chart


@given(st.lists(st.floats(-1e300, 1e300), min_size=2, max_size=2).map(sorted))
def test_ticks_are_few_and_cover_the_range(ends):
    found, slack = ticks(*ends), 1e-9 * max(1, *map(abs, ends))
    assert 2 <= len(set(found)) <= 8
    assert found[0] - slack <= ends[0] <= ends[1] <= found[-1] + slack
