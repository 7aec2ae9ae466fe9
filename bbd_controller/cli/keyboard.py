"""Non-blocking line input from stdin."""

import os
import select

_STDIN = 0


class Keyboard:
    def __init__(self, is_open: bool = True) -> None:
        self.is_open, self._unfinished = is_open, b""

    def lines(self) -> list[str]:
        if not self.is_open:
            return []
        try:
            in_background = os.isatty(_STDIN) and os.tcgetpgrp(_STDIN) != os.getpgrp()
            if in_background or not select.select([_STDIN], [], [], 0)[0]:
                return []  # A background process that reads the terminal is suspended.
            typed = os.read(_STDIN, 4096)
        except OSError:  # There is no input, as under nohup.
            typed = b""
        self.is_open = bool(typed)
        *lines, self._unfinished = (self._unfinished[-4096:] + typed).split(b"\n")
        return [os.fsdecode(line) for line in lines]
