"""Reads single key presses from the terminal, and draws a panel on it without scrolling."""

import contextlib
import os
import re
import select
import sys
import termios
import tty
from collections.abc import Sequence

from panter_common.errors import InputError

_ENTER = "\x1b[?1049h\x1b[?25l"  # the alternate screen, with no cursor
_LEAVE = "\x1b[?25h\x1b[?1049l"
# Arrow and function keys send escape sequences, which must not be read as driving keys. For
# example, the up arrow's ends in "A".
_ESCAPE_SEQUENCE = re.compile(r"\x1b(\[\[?[0-?]*[ -/]*[@-~]?|O.?|.?)", re.DOTALL)
_CTRL_C = "\x03"


class Terminal:
    """A context manager that puts the terminal in raw mode, in which Ctrl-C is an ordinary key."""

    def __init__(self, *, draws_on_input: bool = False) -> None:
        """With `draws_on_input`, the panel goes to the keys' terminal, and not to stdout."""
        if sys.stdin is None or not sys.stdin.isatty():
            raise InputError(
                "driving by keys needs a terminal, and standard input is not one. "
                "Run this command in a terminal of its own."
            )
        self._input = sys.stdin.fileno()
        self._settings = termios.tcgetattr(self._input)
        self._output = self._input if draws_on_input else sys.stdout.fileno()
        self._has_screen = os.isatty(self._output)
        self._shown = ""

    def __enter__(self) -> "Terminal":
        # In any other mode, Ctrl-Z or Ctrl-S would freeze the program while the vehicle moves.
        tty.setraw(self._input, termios.TCSANOW)
        self._write(_ENTER)
        return self

    def __exit__(self, *error: object) -> None:
        self._write(_LEAVE)
        with contextlib.suppress(termios.error):
            termios.tcsetattr(self._input, termios.TCSANOW, self._settings)

    def read(self, timeout: float = 0.0) -> str:
        """Returns the new keys, and waits `timeout` (s) for one. A closed terminal gives Ctrl-C."""
        try:
            if not select.select([self._input], [], [], max(timeout, 0.0))[0]:
                return ""
            typed = os.read(self._input, 4096)
        except OSError:
            return _CTRL_C
        return _ESCAPE_SEQUENCE.sub("", typed.decode(errors="ignore")) if typed else _CTRL_C

    def show(self, lines: Sequence[str]) -> None:
        """Draws `lines` over the previous ones, cut to the window so that nothing scrolls."""
        try:
            columns, rows = os.get_terminal_size(self._output)
        except OSError:
            return
        cut = (line[: (columns or 80) - 1] for line in lines[: rows or 24])
        # These codes move to the top left, clear the rest of each line, and clear what is below.
        text = "\x1b[H" + "\x1b[K\r\n".join(cut) + "\x1b[J"
        if text != self._shown:
            self._shown = text
            self._write(text)

    def _write(self, text: str) -> None:
        # The window may be gone already, and the vehicle must still be stopped.
        if self._has_screen:
            with contextlib.suppress(OSError):
                os.write(self._output, text.encode())
