"""A parser that fails in another way at each input."""

import itertools

from bbd_controller.core.errors import UserError

WAYS = "hang", "memory", "exception", "two lines", "refusal"


class Parser:
    def make(self, random):
        return random.choice(WAYS).encode()

    def take(self, path):
        match path.read_text():
            case "hang":
                sum(itertools.repeat(0))  # Compiled, so no handler of Python's would run.
            case "memory":
                return str(len(bytes(2**31)))
            case "exception":
                return {}["key"]
            case "two lines":
                raise type("Wordy", (UserError,), {"__str__": lambda _: "one\ntwo"})()
        raise UserError("no")
