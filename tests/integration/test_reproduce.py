"""`bbd reproduce`: its intervals, its report, and the shipped protocols at their smallest."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from bbd_controller.core.errors import Failure, UserError
from bbd_controller.core.files import share_dir
from bbd_controller.experiments import EXPERIMENTS, PAPERS
from bbd_controller.reproduce import intervals
from bbd_controller.reproduce.context import ReproduceContext
from bbd_controller.reproduce.report import as_text
from tests.support.own import here
from tests.support.papers import begun, papers

RANDOM = np.random.default_rng(0)
FIRST, SECOND = RANDOM.normal([[0], [1]], [[1], [3]], (2, 7))


def bounds(text):
    return [float(each) for each in re.search(r"(\S+?)%? to (\S+?)%? ", text).groups()]


def test_intervals_are_those_of_scipy_and_name_their_units():
    wilson = intervals.wilson(np.arange(200) < 190, "runs")
    expected = stats.binomtest(190, 200).proportion_ci(method="wilson")
    assert bounds(wilson) == pytest.approx(100 * np.array(expected), abs=0.05)
    assert wilson.endswith("(Wilson, 200 runs)")
    student = pytest.approx(stats.ttest_1samp(FIRST, 0).confidence_interval(), abs=1e-5)
    assert bounds(intervals.student(FIRST, "runs", ".5f")) == student
    assert bounds(intervals.jackknife(np.mean, FIRST, "runs", ".5f")) == student
    welch = stats.ttest_ind(FIRST, SECOND, equal_var=False).confidence_interval()
    found = intervals.welch({"gap": (FIRST, SECOND)}, "runs", ".5f")
    assert bounds(found) == pytest.approx(welch, abs=1e-5)


def test_bootstrap_of_ten_values_holds_the_truth_about_95_times_in_100(monkeypatch):
    monkeypatch.setattr(intervals, "_RESAMPLES", 200)
    samples = np.random.default_rng(1).normal(size=(300, 10))
    low, high = np.transpose([bounds(intervals.bootstrap(sum, s, "runs", "f")) for s in samples])
    assert np.mean((low < 0) & (high > 0)) == pytest.approx(0.95, abs=0.03)


def test_bootstrap_tolerates_a_statistic_that_is_undefined_in_a_few_resamples():
    def mean_if_varied(sample):
        return sample.mean() if np.ptp(sample) else np.nan

    assert bounds(intervals.bootstrap(mean_if_varied, [0] * 5 + [1] * 5, "runs", ".1f"))[1] < 1


def test_units_that_all_agree_or_are_too_few_prove_nothing():
    assert bounds(intervals.shares(np.ones(4), 8, "runs")) == [89.3, 100]
    assert bounds(intervals.student(np.ones(4), "runs", "f")) == [1, 1]
    assert bounds(intervals.welch({"gap": (np.ones(4), np.zeros(4))}, "runs", "f")) == [1, 1]
    assert intervals.student([1.0], "runs", "f") == "none: too few runs (1)"
    assert intervals.wilson([], "agents") == "none: too few agents (0)"
    assert "undefined" in intervals.bootstrap(np.mean, [1, np.nan, 2], "runs", "f")


def test_report_holds_its_figures_keeps_text_as_text_and_says_that_it_is_quick():
    words = "<script>a|b</script> *c*"
    result = here(
        "reproduce", *papers("QUICK"), "--set", f"words={words}", "--quick", "--workers=1"
    )
    (claim,) = result["claims"]
    assert (claim["measured"], claim["interval"]) == (words, "1 to 2")
    assert Path(claim["figure"]).read_bytes() == b"quick"
    page, table = (Path(result[key]).read_text() for key in ("report", "table"))
    assert "<script" not in page
    assert re.findall(r'src="(.*?)"', page) == ["data:image/png;base64,cXVpY2s="]
    assert r"| \<script>a\|b\</script> \*c\* | 1 to 2 | reproduced |" in table
    assert "This is a quick run" in page
    assert "This is a quick run" in table
    full = here("reproduce", *papers("QUICK"), "--seed", 1, "--workers=1")
    assert full["claims"][0]["verdict"] == "differs"
    assert "quick run" not in Path(full["report"]).read_text()


def test_failure_of_one_experiment_loses_no_other_and_resuming_tries_only_that_one():
    command = "reproduce", *papers("BUGGY", "QUICK"), "--out", "out", "--workers", 1
    Path("hold").touch()
    with pytest.raises(Failure, match="own-buggy: ZeroDivisionError"):
        here(*command)
    saved = json.loads(Path("out/claims.json").read_text())
    assert ([c["claim"] for c in saved["claims"]], [*saved["failures"]]) == (
        ["quick"],
        ["own-buggy"],
    )
    assert "failed to run" in Path("out/report.html").read_text()
    Path("hold").unlink()
    for change in ("--quick", "--seed=1", "--set=words=other"):
        with pytest.raises(UserError, match="was begun with"):
            here(*command, "--resume", change)
    assert [claim["claim"] for claim in here(*command, "--resume")["claims"]] == ["buggy", "quick"]
    assert [name for name, *_ in begun()] == ["buggy", "quick", "buggy"]
    with pytest.raises(UserError, match="exists already"):
        here(*command)


def test_experiments_run_side_by_side_and_a_process_that_dies_ends_only_its_own():
    with pytest.raises(Failure, match=r"own-dying: .* died, with exit status 3"):
        here("reproduce", *papers("DYING", "QUICK"), "--workers", 2, "--out", "out")
    assert len({process for _, process, _ in begun()}) == 2
    assert Path("out/own-quick/a.png").exists()


def test_refused_protocol_leaves_nothing_behind():
    with pytest.raises(UserError, match="adds the oscillator itself"):
        here("reproduce", "catcher", "--config", "catcher_self", "--out", "out")
    assert not Path("out").exists()


def wording(claim):
    return re.sub(r"[\d.]*\d", "N", claim)


def documented(name):
    page = (share_dir() / "docs/results.md").read_text()
    section = re.search(rf"^### {name}\n(.*?)(^#|\Z)", page, re.M | re.S)[1]
    return [wording(claim) for claim in re.findall(r"^\| (.*?) \| ", section, re.M)[1:]]


@pytest.mark.parametrize(
    ("name", "samples", "settings", "holding"),
    [
        ("bimanual", 2, [], 4),
        ("fields", 3, [], 11),
        ("relations", 4, [], 5),
        ("color_sequence", 1, ["task.length=2"], 3),
        ("phonotaxis", 1, [], 1),
        ("catcher", 2, ["evolution.generations=2"], 2),
        ("preference", 1, ["evolution.generations=2"], 3),
        ("rooms", 1, ["duration_s=30", "training.epochs=2"], 0),
    ],
)
def test_protocol_makes_the_documented_claims(name, samples, settings, holding, monkeypatch):
    monkeypatch.setattr(ReproduceContext, "size", lambda *_: samples)
    changes = [f"--set={each}" for each in settings]
    result = here("reproduce", name, *changes, "--seed", 5, "--workers", 1)
    claims = result["claims"]
    assert [claim["verdict"] for claim in claims[:holding]] == ["reproduced"] * holding
    assert all(claim["interval"] for claim in claims)
    assert {claim["figure"] for claim in claims if "camera" not in claim["claim"]} <= {
        *result["figures"]
    }
    assert all(Path(figure).stat().st_size > 10_000 for figure in result["figures"])
    assert [wording(as_text(claim["claim"])) for claim in claims] == documented(name)


def test_every_experiment_has_a_paper_and_documented_claims():
    assert sorted(name for names in PAPERS.values() for name in names) == sorted(EXPERIMENTS)
    assert all(documented(name) for name in EXPERIMENTS)


def test_nodes_load_no_protocol_no_bag_library_and_no_plotting_with_an_experiment():
    code = (
        "import sys; from bbd_controller.experiments import EXPERIMENTS;"
        "from bbd_controller.runtime.registry import load_experiment;"
        "list(map(load_experiment, EXPERIMENTS)); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    heavy = r"(rosbags|mcap|matplotlib|cma|distributed|scipy\.stats)$|bbd_c.*\.(claims|jobs)$"
    assert [name for name in loaded if re.match(heavy, name)] == []
