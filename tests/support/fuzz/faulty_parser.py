"""Parsers that each fail in another way, and one that refuses its input properly."""

import itertools

from bbd_controller.core.errors import UserError


class Refusal:
    def make(self, random):
        return type(self).__name__.encode()

    def take(self, path):
        raise UserError("no")


class Hang(Refusal):
    def take(self, path):
        sum(itertools.repeat(0))  # Compiled, so no Python signal handler would run.


class Memory(Refusal):
    def take(self, path):
        return str(len(bytes(2**31)))


class Bug(Refusal):
    def take(self, path):
        return {}["key"]


class TwoLines(Refusal):
    def take(self, path):
        raise type("Wordy", (UserError,), {"__str__": lambda _: "one\ntwo"})()
