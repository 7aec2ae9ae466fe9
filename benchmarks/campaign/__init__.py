"""Seeded faults, with real processes and default limits. docs/safety.md gives the results.

faults.py states what must come of each fault. A stop is timed at the robot, from the fault or a
sensor's last valid message, to the arrival of zero, the cut of the motors' voltage, `stopMove`, or
the last change of a joint's target. The fault is then removed: the robot must stay still with the
gate latched, and move after `resume`. The last fault of a stack ends it; no node may be left, and
its bag must replay bit for bit.

Each stack has its own network namespace, which needs root or user namespaces. clock.c steps the
time of day for our processes only. Unlike a true step back, it does not stretch a wait that is
already in the kernel.
"""
