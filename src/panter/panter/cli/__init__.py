"""The `panter` command: its exit statuses, and how it ends."""

import os
import signal
import sys
from types import FrameType
from typing import NoReturn

_RUN_FAILED = 1
_BAD_INPUT = 2


def main() -> None:
    # Many small solves gain nothing from a BLAS thread pool in each worker.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _unwind)
    try:
        _run(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


def _run(arguments: list[str]) -> None:
    # Imported here so that an early Ctrl-C is as quiet as a late one.
    from panter.cli.app import build_app
    from panter.cli.messages import plain_warnings, say
    from panter.errors import SimulationError
    from panter_common.errors import InputError

    try:
        with plain_warnings():
            build_app(arguments)(arguments, prog_name="panter")
    except InputError as error:
        say(f"error: {error}")
        sys.exit(_BAD_INPUT)
    except SimulationError as error:
        say(f"the run failed: {error}")
        sys.exit(_RUN_FAILED)


def _unwind(number: int, _: FrameType | None) -> NoReturn:
    """Leave through every `with`, so that workers end and the terminal is restored."""
    sys.exit(128 + number)
