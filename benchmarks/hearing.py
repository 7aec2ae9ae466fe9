"""Phonotaxis by ear in echoing rooms, and the share of a core that hearing takes."""

import argparse
import sys
import time
from collections import Counter, deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bbd_controller.adapters.hearing import CALIBRATION_S, Listener
from bbd_controller.core.beacon_signal import Sound
from bbd_controller.core.config import Settings, read_assignments, validate
from bbd_controller.core.seeds import fresh_seeds, uniform
from bbd_controller.core.signals import ODOMETRY_TOPIC, RANGE_TOPIC, SCAN_TOPIC, STILL
from bbd_controller.runtime.configure import configure
from bbd_controller.safety.gate import Gate
from bbd_controller.sim.acoustics import Acoustics, SoundField
from benchmarks.rooms import Room

SEED = 7  # The listener was tuned in the rooms of seed 0.
LENGTH_M, WIDTH_M, HEIGHT_M = (7.0, 10.0), (7.0, 8.0), (2.5, 3.5)
MARGIN_M = 1.0
DELAY_S = 0.06  # Of a sound card and of ROS, on top of the listener's own.
MOST_CORE_SHARE = 0.1
LEAST_RENDER_SPEED = 50
# Signal, RT60, trials, and the least share of them that must succeed.
CASES = [("chirp", 0.2, 100, 0.98), ("chirp", 0.5, 100, 0.85)]
CASES += [("tone", 0.2, 30, 0.0), ("tone", 0.5, 30, 0.0)]
ARRIVED = "arrived"


class Scene(Settings):
    hearing: Sound
    acoustics: Acoustics


class Trial(NamedTuple):
    ending: str
    final_m: float
    time_s: float
    rt60_s: float
    silence_s: float  # The longest.
    core_share: float


def trial(scene: Scene, seed: int, settings: Sequence[str] = (), by_ear: bool = True) -> Trial:
    """Without `by_ear` the brain gets the simulator's own range, for comparison."""
    length_m, width_m, height_m = (
        uniform(seed, f"room {axis}", span).item()
        for axis, span in enumerate((LENGTH_M, WIDTH_M, HEIGHT_M))
    )
    arena = {"walls": True, "length_m": length_m, "width_m": width_m, "margin_m": MARGIN_M}
    setup = configure(
        "phonotaxis", None, [*(f"arena.{k}={v}" for k, v in arena.items()), *settings]
    )
    config, (_, runner) = setup.config, setup.load(seed)
    task, gate = setup.make_task(seed), Gate(config, config.period_ns, True)
    beacon_m = setup.experiment.scenery(config, seed).goal_m
    readings = task.sense()
    start_m = readings[ODOMETRY_TOPIC][:2]
    listener = Listener(scene.hearing, scene.acoustics.rate_hz)
    spent_s = heard_s = 0.0
    if by_ear:
        size_m = config.arena.length_m, config.arena.width_m, height_m
        room = Room(scene.hearing, scene.acoustics, size_m, beacon_m, start_m, seed)

    def hear(still: bool) -> list[float]:
        nonlocal spent_s, heard_s
        if not by_ear:
            return [readings[RANGE_TOPIC]]
        x_m, y_m, _, twist = readings[ODOMETRY_TOPIC]
        wheel_mps = abs(twist.linear_mps) + abs(twist.angular_radps) * config.body.track_m / 2
        samples = room.render(x_m, y_m, wheel_mps, config.dt_s) / np.float32(32768)
        began_s = time.process_time()
        ranges_m = listener.hear(samples, still)
        spent_s, heard_s = spent_s + time.process_time() - began_s, heard_s + config.dt_s
        return ranges_m

    # As on a robot, the gate is armed once there is a range.
    while not (ranges_m := hear(still=True)) and heard_s < 2 * CALIBRATION_S:
        pass
    ticks = silent = longest = 0
    on_the_way = deque([ranges_m] * (round(DELAY_S / config.dt_s) if by_ear else 0))
    while ticks < config.ticks:
        now_ns = ticks * config.period_ns
        for range_m in ranges_m:
            runner.receive(RANGE_TOPIC, range_m, now_ns)
        for topic in readings.keys() & runner.optional_topics:
            runner.receive(topic, readings[topic], now_ns)
        if SCAN_TOPIC in readings:
            gate.take_scan(readings[SCAN_TOPIC], now_ns)
        request = runner.tick(now_ns, now_ns, armed=True)
        gate.take_request(request, now_ns)
        command = gate.decide(now_ns)
        if gate.faulted or task.advance(command, request.halted):
            break
        ticks, readings = ticks + 1, task.sense()
        on_the_way.append(hear(still=command == STILL))
        ranges_m = on_the_way.popleft()
        silent = 0 if ranges_m else silent + 1
        longest = max(longest, silent)

    outcome = task.outcome()
    if gate.faulted:
        ending = gate.reason
    elif outcome["touched_wall"]:
        ending = "touched a wall"
    elif outcome["arrived"]:
        ending = ARRIVED
    else:
        ending = "halted elsewhere" if runner.halted else "ran out of time"
    return Trial(
        ending,
        outcome["final_distance_m"],
        ticks * config.dt_s,
        room.rt60_s if by_ear else 0.0,
        longest * config.dt_s,
        spent_s / heard_s if by_ear else 0.0,
    )


def report(title: str, trials: list[Trial]) -> float:
    """Print a line, and return the share that arrived."""
    endings = Counter(each.ending for each in trials)
    arrived = endings.pop(ARRIVED, 0)
    _, final_m, time_s, rt60_s, silence_s, core_share = zip(*trials, strict=True)
    print(
        f"  {title:20}{arrived} of {len(trials)} arrived; median end {np.median(final_m):.2f} m "
        f"away, after {np.median(time_s):.0f} s",
        *(f"; {count} {ending}" for ending, count in endings.items()),
        sep="",
    )
    if max(rt60_s):
        print(
            f"  {'':20}measured RT60 {min(rt60_s):.3f} to {max(rt60_s):.3f} s; longest silence "
            f"{max(silence_s):.2f} s; {np.mean(core_share):.1%} of a core",
        )
    sys.stdout.flush()
    return arrived / len(trials)


def render_speed() -> bool:
    field = SoundField(Sound(), Acoustics(), (7, 6), (2, 1), 0)
    began_s = time.process_time()
    for tick in range(1000):
        field.render(tick * 0.004 - 2, 0, 0.2, 0.02)
    speed = 20 / (time.process_time() - began_s)
    print(f"The simulator's sound: {speed:.0f} times real time (aim: {LEAST_RENDER_SPEED})")
    return speed >= LEAST_RENDER_SPEED


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=SEED)
    parser.add_argument("--trials", type=int, help="in each case")
    parser.add_argument("--set", action="append", default=[], help="as for `bbd run`")
    asked = parser.parse_args()
    settings = [each for each in asked.set if each.partition(".")[0] not in Scene.model_fields]
    typed = read_assignments((each for each in asked.set if each not in settings), Scene)
    print(
        f"Phonotaxis by ear (aim: 98% at RT60 0.2 s, 85% at 0.5 s, {MOST_CORE_SHARE:.0%} of a core)"
    )
    seeds = fresh_seeds(asked.seed, asked.trials or CASES[0][2]).tolist()
    report("simulated range", [trial(validate({}, Scene), seed, settings, False) for seed in seeds])
    met = True
    for signal, rt60_s, count, least in CASES:
        case = {"hearing.signal": signal, "acoustics.rt60_s": rt60_s}
        scene = validate(case | typed, Scene)
        if (scene.hearing.signal, scene.acoustics.rt60_s) == (signal, rt60_s):  # --set picks cases.
            trials = [trial(scene, seed, settings) for seed in seeds[: asked.trials or count]]
            met &= report(f"{signal}, RT60 {rt60_s} s", trials) >= least
            met &= max(each.core_share for each in trials) <= MOST_CORE_SHARE
    return render_speed() and met


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
