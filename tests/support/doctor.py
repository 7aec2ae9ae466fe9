"""Runs `bbd doctor`, and checks what it finds."""

import json

from tests.support.processes import bbd


def doctor(robot, *options):
    finished = bbd("doctor", "--robot", robot, "--json", *options)
    result = json.loads(finished.stdout)
    assert finished.returncode == (not result["ok"]) == bool(result["problems"])
    return result


def assert_finds(result, *expected):
    assert len(result["problems"]) == len(expected), result
    for problem, words in zip(result["problems"], expected, strict=True):
        assert all(word in problem for word in words), problem
