import json
from pathlib import Path

import numpy as np
import pytest

from bbd_controller.core.errors import UserError
from bbd_controller.jobs import segments
from bbd_controller.learning.evolution import Problem, evolve
from bbd_controller.learning.evolution_log import EvolutionLog
from bbd_controller.runtime import evolve as evolving
from tests.support.helpers import phonotaxis
from tests.support.own import files_in, invoke
from tests.support.processes import BBD, Background, wait_until

TARGET = np.linspace(0.1, 0.9, 5)
OPTIMISERS = pytest.mark.parametrize("optimiser", ["ga", "cmaes"])


def settings(optimiser, generations=60):
    assignments = f"evolution.optimiser={optimiser}", f"evolution.generations={generations}"
    return phonotaxis(*assignments).config.evolution


def bowl(genes, _seeds):
    return -((genes - TARGET) ** 2).sum(axis=1)


@OPTIMISERS
def test_optimiser_finds_the_peak_although_some_individuals_diverge(optimiser):
    def fitness(genes, seeds):
        return np.where(
            genes[:, 0] > 0.6, np.nan, np.where(genes[:, 1] > 0.8, np.inf, bowl(genes, seeds))
        )

    *_, last = evolve(Problem(5, fitness), settings(optimiser), seed=0)
    assert last.champion == pytest.approx(TARGET, abs=0.04)


def test_sparse_validation_keeps_the_search_and_includes_the_last_generation():
    def run(validate_every):
        calls = []
        problem = Problem(5, lambda genes, seeds: (calls.append(genes), bowl(genes, seeds))[1])
        *_, last = evolve(problem, settings("ga", 7), 0, validate_every=validate_every)
        return last, [g for g in calls if len(g) > 1], [g for g in calls if len(g) == 1]

    (dense, searched, validated), (sparse, searched_too, few) = run(1), run(5)
    assert np.array_equal(searched, searched_too)
    assert np.array_equal(few, [validated[1], validated[6]])
    assert sparse.validation == dense.validation


def test_thesis_genome_is_fourteen_genes_wired_as_equation_5_1():
    genome = evolving.genome_of(phonotaxis(config="phonotaxis_thesis"))
    assert genome.genes == 14
    brain = genome.brains(np.ones((1, 14))).file().arrays
    assert brain["frequency_radps"].tolist() == [5] * 4
    assert brain["coupling_radps"].tolist() == [[0, 5, 5, 5], [5, 0, 5, 5], [5, 5, 0, 5], [0] * 4]
    assert brain["input_gain"].ravel().tolist() == [0, 0, 0, -30]


@OPTIMISERS
def test_result_is_the_same_on_one_core_on_several_and_across_a_kill(optimiser, tmp_path):
    command = ["evolve", "phonotaxis", "--json", "--set", f"evolution.optimiser={optimiser}"]
    command += ["--set", "evolution={generations: 60, trials: 8, validation_trials: 64}"]
    whole = invoke(*command, "--workers", 1, "--out", "whole")

    def lines():
        return sum(path.read_bytes().count(b"\n") for path in tmp_path.glob("runs/*/*.jsonl"))

    with Background(*BBD, *command, "--workers", 3) as killed:
        wait_until(lambda: lines() > 3, "some generations were done")
        killed.process.kill()
    assert lines() < 61
    (journal,) = tmp_path.glob("runs/*/*.jsonl")
    journal.write_bytes(journal.read_bytes() + b'{"genes_crc": 12')  # Killed in mid-line.
    resumed = invoke(*command, "--workers", 3, "--resume")
    assert (tmp_path / resumed["brain"]).read_bytes() == (tmp_path / whole["brain"]).read_bytes()
    assert journal.read_bytes() == (tmp_path / "whole/evolution.jsonl").read_bytes()


def test_resuming_does_not_rerun_the_generations_done(tmp_path):
    calls = []

    def run(generations, seed=0):
        problem = Problem(5, lambda genes, seeds: calls.append(1) or bowl(genes, seeds))
        journal = EvolutionLog(tmp_path / "journal", {"a": 1})
        try:
            list(evolve(problem, settings("cmaes", generations), seed, journal))
        finally:
            journal.close()

    run(5)
    run(6)
    assert len(calls) == 2 * 6  # Each generation is scored, and its best guess validated.
    with pytest.raises(UserError, match=r"generation 1 .* does not repeat"):
        run(6, seed=1)


def test_journal_of_other_settings_or_in_use_or_damaged_is_refused_and_kept(tmp_path):
    path = tmp_path / "journal"
    first = EvolutionLog(path, {"seed": 1})
    with pytest.raises(UserError, match="another evolution"):
        EvolutionLog(path, {"seed": 1})
    first.close()
    with pytest.raises(UserError, match="begun with seed=1, not 2"):
        EvolutionLog(path, {"seed": 2})
    with pytest.raises(UserError, match="begun with seed=1, not its default"):
        EvolutionLog(path, {})
    path.write_bytes(damaged := path.read_bytes() + b"nonsense\n")
    with pytest.raises(UserError, match="damaged"):
        EvolutionLog(path, {"seed": 1})
    assert path.read_bytes() == damaged


def several(*options, generations=3):
    sizes = f"evolution={{generations: {generations}, trials: 2, validation_trials: 8}}"
    return invoke("evolve", "phonotaxis", "--set", sizes, "--workers", 1, *options)


def test_each_of_several_runs_is_that_seeds_run_even_in_segments_and_the_best_is_named(monkeypatch):
    monkeypatch.setattr(segments, "SEGMENT_S", 0)
    monkeypatch.setattr(segments, "_RESUME_TIME_FACTOR", 0)
    result = several("--runs", 3, "--seed", 7, "--out", "all")
    alone = {seed: several("--seed", seed, "--out", seed) for seed in (7, 8, 9)}
    for seed in alone:
        assert files_in(f"all/seed-{seed}") == files_in(str(seed))
    best = max(alone, key=lambda seed: alone[seed]["fitness"])
    assert (result["seed"], result["fitness"]) == (best, alone[best]["fitness"])
    assert result["brain"] == result["use"] == str(Path(f"all/seed-{best}/brain.npz").resolve())
    assert json.loads(Path(result["summary"]).read_text())["best"] == f"seed-{best}/brain.npz"


def test_resuming_several_does_only_the_rest_and_refuses_other_settings(monkeypatch):
    begun, evolve_in = [], evolving.evolve_in

    def interrupted(setup, seed, *more):
        begun.append(seed)
        if begun == [0, 1]:
            raise KeyboardInterrupt
        return evolve_in(setup, seed, *more)

    monkeypatch.setattr(evolving, "evolve_in", interrupted)
    with pytest.raises(json.JSONDecodeError):  # It printed no result.
        several("--runs", 2, "--out", "out")
    for options, message in {
        (): "add --resume",
        ("--resume", "--seed", 1): "begun with seed=0, not 1",
        ("--resume", "--set", "task.arrival_m=0.4"): "begun with task.arrival_m",
    }.items():
        with pytest.raises(UserError, match=message):
            several("--runs", 2, "--out", "out", *options)
    assert len(several("--runs", 3, "--out", "out", "--resume")["runs"]) == 3
    assert begun == [0, 1, 1, 2]
    longer = several("--runs", 3, "--out", "out", "--resume", generations=4)
    assert [run["generations"] for run in longer["runs"]] == [4] * 3
