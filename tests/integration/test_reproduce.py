"""`bbd reproduce`: its report, its failures, and the shipped protocols at their smallest size."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from bbd_controller.core.errors import Failure, UserError
from bbd_controller.experiments import EXPERIMENTS, PAPERS
from tests.support.own import VEHICLE, copy_examples, invoke
from tests.support.papers import begun, papers


def test_report_embeds_its_figures_escapes_text_and_marks_a_quick_run():
    words = "<script>a|b</script> *c*"
    result = invoke(
        "reproduce", *papers("QUICK"), "--set", f"words={words}", "--quick", "--workers=1"
    )
    (claim,) = result["claims"]
    assert (claim["measured"], claim["interval"]) == (words, "1 to 2")
    assert Path(claim["figure"]).read_bytes() == b"quick"
    page, table = (Path(result[key]).read_text() for key in ("report", "table"))
    assert "<script" not in page
    assert re.findall(r'src="(.*?)"', page) == ["data:image/png;base64,cXVpY2s="]
    assert r"| \<script>a\|b\</script> \*c\* | 1 to 2 |  | reproduced |" in table
    assert "This is a quick run" in page
    assert "This is a quick run" in table
    full = invoke("reproduce", *papers("QUICK"), "--seed", 1, "--workers=1")
    assert full["claims"][0]["verdict"] == "differs"
    assert "quick run" not in Path(full["report"]).read_text()


def test_report_counts_our_checks_apart_and_a_control_that_does_not_fail_overturns_a_claim():
    result = invoke("reproduce", *papers("CONTROLLED"), "--workers=1")
    assert [(c["source"], c["control"], c["fitted"], c["verdict"]) for c in result["claims"]] == [
        ("paper", "cut: <gone>", "", "reproduced"),
        ("paper", "cut: same (the control does not fail)", "", "differs"),
        ("paper", "", "a gain", "reproduced"),
        ("ours", "cut: <gone>", "", "reproduced"),
    ]
    page, table = (Path(result[key]).read_text() for key in ("report", "table"))
    assert "| Your own | 2 of 3 | 1 of 2 | 1 of 1 | 1 of 1 |" in table
    assert "(fitted: a gain)" in table
    assert all(text in page for text in ("reproduced: 2 of 3", "cut: &lt;gone&gt;", "a gain"))
    assert page.count("Our check.") == 1


def test_failure_of_one_experiment_loses_no_other_and_resuming_tries_only_that_one():
    command = "reproduce", *papers("BUGGY", "QUICK"), "--out", "out", "--workers", 1
    Path("hold").touch()
    with pytest.raises(Failure, match="own-buggy: ZeroDivisionError"):
        invoke(*command)
    saved = json.loads(Path("out/claims.json").read_text())
    assert ([c["claim"] for c in saved["claims"]], [*saved["failures"]]) == (
        ["quick"],
        ["own-buggy"],
    )
    assert "failed to run" in Path("out/report.html").read_text()
    Path("hold").unlink()
    for change in ("--quick", "--seed=1", "--set=words=other"):
        with pytest.raises(UserError, match="was begun with"):
            invoke(*command, "--resume", change)
    assert [claim["claim"] for claim in invoke(*command, "--resume")["claims"]] == [
        "buggy",
        "quick",
    ]
    assert [name for name, *_ in begun()] == ["buggy", "quick", "buggy"]
    with pytest.raises(UserError, match="exists already"):
        invoke(*command)


def test_experiments_run_in_parallel_and_a_dead_worker_fails_only_its_own():
    with pytest.raises(Failure, match=r"own-dying: .* died, with exit status 3"):
        invoke("reproduce", *papers("DYING", "QUICK"), "--workers", 2, "--out", "out")
    assert len({process for _, process, _ in begun()}) == 2
    assert Path("out/own-quick/a.png").exists()


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("catcher --config catcher_self", "adds the oscillator itself"),
        (f"preference --set brain={VEHICLE}", "about its paper's network, not vehicle"),
    ],
)
def test_refused_protocol_leaves_nothing_behind(arguments, reason):
    copy_examples()
    with pytest.raises(UserError, match=reason):
        invoke("reproduce", *arguments.split(), "--out", "out")
    assert not Path("out").exists()


def test_every_experiment_but_navigation_has_a_paper():
    of_papers = [name for names in PAPERS.values() for name in names]
    assert sorted([*of_papers, "navigation"]) == sorted(EXPERIMENTS)
    with pytest.raises(UserError, match="navigation is from no paper"):
        invoke("reproduce", "navigation")


def test_nodes_load_no_protocol_no_bag_library_and_no_plotting_with_an_experiment():
    code = (
        "import sys; from bbd_controller.experiments import EXPERIMENTS;"
        "from bbd_controller.runtime.registry import load_experiment;"
        "list(map(load_experiment, EXPERIMENTS)); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    heavy = r"(rosbags|mcap|matplotlib|cma|distributed|scipy\.stats)$|bbd_c.*\.(claims|jobs)$"
    assert [name for name in loaded if re.match(heavy, name)] == []
