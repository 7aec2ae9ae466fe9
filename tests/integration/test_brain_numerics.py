"""Checks that need another process: a generic CPU's kernels, and JAX's gradients."""

import json
import os
import subprocess
import sys

from bbd_controller.recording import contract
from tests.support import ROOT
from tests.support.bags import write_bag
from tests.support.darwin import run_digest
from tests.support.own import invoke
from tests.support.predictive import random_hierarchy, random_network

PERIOD_NS = 20_000_000
CHANGES = [{"iterations": 5}, {"window": 4}, {"imagine": True}, {"imagine": False, "window": 30}]


def python(*arguments, **environment):
    command = [sys.executable, *arguments]
    return subprocess.check_output(command, cwd=ROOT, env=os.environ | environment, text=True)


def digests():
    return [run_digest(name) for name in ("darwin7", "darwin8")]


def print_results(bags):
    print(json.dumps([digests(), [invoke("replay", bag)["identical"] for bag in bags]]))


def test_darwin_and_predictive_brains_give_the_same_bytes_on_a_generic_cpu(tmp_path):
    bags = [
        str(
            write_bag(
                tmp_path / make.__name__, *contract.record_random_run(make(), PERIOD_NS, CHANGES)
            )
        )
        for make in (random_network, random_hierarchy)
    ]
    code = f"from {__name__} import print_results; print_results({bags})"
    assert json.loads(python("-c", code, NUMBA_CPU_NAME="generic")) == [digests(), [True, True]]


def test_loss_gradients_and_fitted_gates_match_those_of_jax():
    quick = {"XLA_FLAGS": "--xla_backend_optimization_level=0", "JAX_PLATFORMS": "cpu"}
    printed = python("-m", "tests.support.jax_gradients", **quick)
    assert printed.split() == ["RNN", "RNNPB", "MTRNN", "S-MTRNN", "gates"]
