# ruff: noqa: ANN001, ANN201
"""Runs on the NAO, under its Python 2.7, and walks it only while fresh orders come.

This writes its clock to ALMemory. The driver answers there with [that clock, m/s, rad/s]. An order
that is older than TIMEOUT_S, or is anything else, ends the walk. See docs/nao.md.
"""

import argparse
import os
import signal
import sys
import time

CLOCK_KEY, ORDER_KEY = "bbd/watchdog", "bbd/walk"
PERIOD_S = 0.05
TIMEOUT_S = 0.6
TICKS_PER_S = 100  # ALMemory's floats are too coarse for a clock.


def now_s():
    return os.times()[4]  # Unlike time.time(), it does not jump when the robot finds a network.


def read_order(order, clock):
    """Return the speeds of an order that is sound and fresh, or else None."""
    try:
        ordered, forward_mps, turn_radps = order
        is_fresh = 0 <= clock - ordered <= TIMEOUT_S * TICKS_PER_S
        is_sound = abs(forward_mps) < 1 and abs(turn_radps) < 2
    except (TypeError, ValueError):
        return None
    return (forward_mps, turn_radps) if is_fresh and is_sound else None


def watch(memory, motion, is_over):
    """A walk that some other program began is left alone."""
    began_s, is_walking, halting = now_s(), False, None
    memory.insertData(ORDER_KEY, [])
    try:
        while not is_over():
            clock = int((now_s() - began_s) * TICKS_PER_S)
            memory.insertData(CLOCK_KEY, clock)
            speeds = read_order(memory.getData(ORDER_KEY), clock)
            if speeds is None and is_walking:
                # It blocks until both feet are down, and the clock must go on meanwhile.
                is_walking, halting = False, motion.stopMove(_async=True)
            elif speeds is not None and (halting is None or halting.isFinished()):
                is_walking = True
                motion.move(speeds[0], 0.0, speeds[1])
            time.sleep(PERIOD_S)
    finally:
        if is_walking:
            motion.stopMove()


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
        except RuntimeError as error:  # NAOqi is starting, or has refused a step.
            sys.stderr.write("bbd_watchdog: " + str(error) + "\n")
            time.sleep(1)
        session.close()


if __name__ == "__main__":
    main()
