# ruff: noqa: ANN001, ANN002, ANN201, ANN202, ANN204
"""Runs on the NAO, under its Python 2.7, and executes only motion commands that arrive in time.

It writes [its clock, a count of faults, the last fault] to ALMemory. The driver writes commands
("orders") there, which start with that clock as last read and their lifetime in ticks:

    WALK_KEY    [clock, ticks, m/s, rad/s]
    JOINTS_KEY  [clock, ticks, names, angles, fraction of the top speed]

An order is executed once, and never after it has expired. A walk ends when its last order is
WALK_TIMEOUT_S old, or is replaced by anything that is not a valid order. See docs/robots/nao.md.
"""

import argparse
import numbers
import os
import signal
import sys
import time

STATUS_KEY, WALK_KEY, JOINTS_KEY = "bbd/status", "bbd/walk", "bbd/joints"
BUSY_PERIOD_S, IDLE_PERIOD_S = 0.008, 0.04  # Joint orders come every 0.02 s.
WALK_TIMEOUT_S = 0.6
TICKS_PER_S = 100  # ALMemory's floats are too coarse for a clock.
MOST_LATE = 10  # Consecutive. A stall makes one or two orders late, and a slow link all of them.


def now_s():
    return os.times()[4]  # Unlike time.time(), it does not jump when the robot finds a network.


def is_order(order, length):
    has_length = isinstance(order, list) and len(order) == length
    return has_length and all(isinstance(ticks, numbers.Integral) for ticks in order[:2])


def is_walk_order(order):
    if not (is_order(order, 4) and all(isinstance(speed, numbers.Real) for speed in order[2:])):
        return False
    return abs(order[2]) < 1 and abs(order[3]) < 2


class Watchdog:
    """Executes the driver's orders. It never stops a walk that another program started."""

    def __init__(self, motion):
        self._motion, self._began_s = motion, now_s()
        self._walk, self._joints = [], []  # As last read.
        self._walk_ends = None  # On this watchdog's clock; None unless it started a walk.
        self._halting = None
        self._late = self._faults = 0
        self._fault = ""

    def clock(self):
        return int((now_s() - self._began_s) * TICKS_PER_S)

    def status(self):
        return [self.clock(), self._faults, self._fault]

    def period_s(self):
        is_busy = is_order(self._joints, 5) and self.clock() - self._joints[0] < TICKS_PER_S
        return BUSY_PERIOD_S if is_busy else IDLE_PERIOD_S

    def step(self, walk, joints):
        if not is_walk_order(walk):
            self.stop()
        elif walk != self._walk and (self._halting is None or self._halting.isFinished()):
            ends = walk[0] + WALK_TIMEOUT_S * TICKS_PER_S
            if self._is_in_time(walk[0], min(walk[0] + walk[1], ends)):
                self._walk_ends = ends
                self._call("move", walk[2], 0.0, walk[3])
        if self._walk_ends is not None and self.clock() > self._walk_ends:
            self.stop()
        is_new = joints != self._joints and is_order(joints, 5)
        if is_new and self._is_in_time(joints[0], joints[0] + joints[1]):
            self._call("setAngles", *joints[2:])
        self._walk, self._joints = walk, joints

    def stop(self):
        if self._walk_ends is not None:
            # Async: it blocks until both feet are down, and the clock must keep running.
            self._walk_ends, self._halting = None, self._motion.stopMove(_async=True)

    def close(self):
        if self._walk_ends is not None:
            self._motion.stopMove()

    def _is_in_time(self, ordered, expires):
        self._late = 0 if ordered <= self.clock() <= expires else self._late + 1
        if self._late >= MOST_LATE:
            self._report("commands reach the NAO too late: use a cable, or better Wi-Fi")
        return not self._late

    def _call(self, method, *arguments):
        try:
            getattr(self._motion, method)(*arguments)
        except RuntimeError as error:
            reason = str(error).strip().partition("\n")[0]
            self._report("the NAO refused ALMotion." + method + ": " + reason)
            self.stop()

    def _report(self, fault):
        self._faults, self._fault = self._faults + 1, fault


def watch(memory, motion, is_over):
    watchdog = Watchdog(motion)
    for key in (WALK_KEY, JOINTS_KEY):
        memory.insertData(key, [])
    try:
        while not is_over():
            memory.insertData(STATUS_KEY, watchdog.status())
            watchdog.step(*memory.getListData([WALK_KEY, JOINTS_KEY]))
            time.sleep(watchdog.period_s())
    finally:
        watchdog.close()


def main():
    import qi

    parser = argparse.ArgumentParser()  # NAOqi gives these to a script in autoload.ini.
    parser.add_argument("--pip", default="127.0.0.1")
    parser.add_argument("--pport", default="9559")
    given = parser.parse_known_args()[0]
    url = "tcp://" + given.pip + ":" + given.pport
    ended = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: ended.append(True))
    while not ended:
        session = qi.Session()
        try:
            session.connect(url)
            watch(session.service("ALMemory"), session.service("ALMotion"), lambda: ended)
        except RuntimeError as error:  # NAOqi is starting, or has gone.
            sys.stderr.write("bbd_watchdog: " + str(error) + "\n")
            time.sleep(1)
        session.close()


if __name__ == "__main__":
    main()
