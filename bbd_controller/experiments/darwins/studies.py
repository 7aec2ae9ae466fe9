"""Raising many subjects, and comparing groups of them."""

from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

import numpy as np

from bbd_controller.brains.darwin.anatomy import Anatomy
from bbd_controller.brains.darwin.brain import DarwinBrain
from bbd_controller.brains.darwin.subject import naive_file
from bbd_controller.experiments.base import OnProgress


def naive(anatomy: Anatomy, seed: int) -> DarwinBrain:
    brain = DarwinBrain(naive_file(anatomy), 0.0)
    brain.reset(seed)
    return brain


def run_jobs(
    jobs: Mapping[str, list[Callable[[], Any]]], workers: int, on_progress: OnProgress
) -> dict[str, list[Any]]:
    queue = [(name, job) for name, each in jobs.items() for job in each]
    done: dict[str, list[Any]] = {name: [] for name in jobs}
    # Processes, because most of a tick holds the GIL. None starts until a job is submitted.
    pool = ProcessPoolExecutor(workers, get_context("spawn"))
    try:
        if workers > 1:
            queue = [(name, pool.submit(job).result) for name, job in queue]
        for count, (name, result) in enumerate(queue):
            on_progress(count / len(queue), name)
            done[name].append(result())
    finally:
        pool.shutdown(cancel_futures=True)
    return done


def rank_sum_p(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Two-sided, along the first axis."""
    from scipy.stats import mannwhitneyu  # It loads slowly.

    return np.asarray(mannwhitneyu(first, second).pvalue)
