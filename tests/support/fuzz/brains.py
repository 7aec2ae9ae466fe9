"""Brain files of every family, and the tick records of each. What is accepted is also stepped."""

import json
from contextlib import suppress
from functools import cache
from io import BytesIO

import numpy as np

from bbd_controller.brains import make_brain
from bbd_controller.brains.darwin.anatomy_file import checked_anatomy
from bbd_controller.brains.darwin.subject import naive_file
from bbd_controller.brains.fields.architecture_file import architecture_file, checked_architecture
from bbd_controller.core.arrays import pack, unpack
from bbd_controller.core.brain import Restorable
from bbd_controller.core.brain_file import load_brain, text_array
from bbd_controller.recording import contract
from bbd_controller.recording.replay import Replayer
from bbd_controller.recording.ticks import TickFormat
from tests.support.anatomy import phased_anatomy
from tests.support.fuzz import mutations
from tests.support.fuzz.mutations import mutate_json
from tests.support.helpers import EXAMPLE_BRAINS, random_ctrnn, random_kuramoto
from tests.support.predictive import random_hierarchy

PERIOD_NS = 20_000_000
_DESCRIBED = {
    "anatomy": lambda tree: naive_file(checked_anatomy(tree, "")),
    "architecture": lambda tree: architecture_file(checked_architecture(tree, "")),
    "card": None,
}


@cache
def samples():
    files = [file for file, _ in EXAMPLE_BRAINS.values()]
    files += [random_hierarchy(), naive_file(phased_anatomy()), EXAMPLE_BRAINS["fields"][0]]
    darwins = [file for file in files if file.header.family == "darwin"]
    return files + [make_brain(file, 0.02).to_file() for file in darwins]  # With their wiring.


def exercise(brain):
    for value in (0.7, np.nan, 1e30, 0.3):
        outputs = brain.step({c.name: np.full(c.shape, value, "f4") for c in brain.inputs})
        assert {name: each.shape for name, each in outputs.items()} == {
            channel.name: channel.shape for channel in brain.outputs
        }
        brain.probes()
    assert isinstance(brain, Restorable)
    brain.restore(brain.snapshot())


def run_file(file):
    brain = make_brain(file, 0.02)
    brain.reset(1)
    exercise(brain)
    return f"stepped {file.header.family}"


def mutate_brain(random, file):
    header, arrays, way = file.header.model_dump_json(), dict(file.arrays), random.random()
    text = next((name for name in _DESCRIBED if name in arrays), None)
    if way < 0.2:
        return mutations.mutate_archive(random, {"header": header, **arrays})
    if way < 0.4:
        header = mutate_json(random, header)
    elif text and (way < 0.7 or len(arrays) == 1):
        arrays[text] = text_array(mutate_json(random, arrays[text].tobytes().decode()))
        with suppress(Exception):  # Channels to match it. Any fault here comes again in `take`.
            header = _DESCRIBED[text](json.loads(arrays[text].tobytes())).header.model_dump_json()
    else:
        arrays = mutations.mutate_arrays(random, arrays)
    return pack({"header": header, **arrays})


class Files:
    def make(self, random):
        return mutate_brain(random, random.choice(samples()))

    def take(self, path):
        return run_file(load_brain(path))


class Sizes(Files):
    """The smallest networks, which may lack inputs or outputs. Each has a kernel to compile."""

    def make(self, random):
        inputs, outputs = random.choice(((0, 1), (1, 0), (1, 1)))
        file = random.choice((random_ctrnn, random_kuramoto))(
            random.choice((1, 2)), 0, inputs, outputs
        )
        sides = file.header.inputs, file.header.outputs
        return file.fitted(*([c for c in side if c.shape[0]] for side in sides)).to_bytes()


@cache
def sample_run(sample):
    return contract.record_random_run(samples()[sample], PERIOD_NS)


def mutate_tick(random, file, tick):
    """Return a record. Its lengths are right, unless it is mutated as bytes."""
    encode, way = TickFormat(file.header.inputs, file.header.outputs).encode, random.random()
    if way < 0.2:
        return mutations.mutate_bytes(random, encode(tick))
    if way < 0.6 and tick.snapshot:
        arrays = unpack(BytesIO(tick.snapshot))
        is_deep = random.random() < 0.8
        mutated = mutations.mutate_arrays(random, arrays) if is_deep else None
        return encode(
            tick._replace(
                snapshot=pack(mutated) if is_deep else mutations.mutate_archive(random, arrays)
            )
        )
    if way < 0.8 and tick.tuning:
        return encode(tick._replace(tuning=mutations.mutate_tree(random, tick.tuning)))
    name = random.choice(("number", "time_ns", "ages", "inputs", "outputs"))
    if isinstance(value := getattr(tick, name), int):
        return encode(tick._replace(**{name: random.choice((0, 1, 7, 2**31, 2**63 - 1))}))
    odd = np.full(len(value) // 4, random.choice((np.nan, np.inf, -3e38)), "f4").tobytes()
    return encode(
        tick._replace(**{name: random.choice((odd, mutations.mutate_bytes(random, value)))})
    )


class Ticks:
    """An input is the number of a sample brain, in one byte, and then a record."""

    def make(self, random):
        run, ticks = sample_run(sample := random.randrange(len(samples())))
        tick = random.choice([each for each in ticks[1:] if each.snapshot])
        return bytes([sample]) + mutate_tick(random, run.brain, tick)

    def take(self, path):
        data = path.read_bytes()
        replayer = Replayer(sample_run(data[0])[0])
        try:
            tick = replayer.format.decode(data[1:])
        except ValueError:  # A replay shows it as a gap.
            return "refused"
        is_same = replayer.check(tick)
        exercise(replayer.brain)
        return (
            "identical"
            if is_same
            else "unchecked"
            if replayer.verdict.unchecked_ticks
            else "differs"
        )
