"""The `panter` command line. `main` is its entry point."""

import os
import signal
import sys

_RUN_FAILED = 1
_BAD_INPUT = 2


def main() -> None:
    """Runs the command, and turns errors and signals into a message and an exit status."""
    # Many small solves gain nothing from a BLAS thread pool in each worker.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            # SystemExit runs the cleanup code that stops workers and restores the terminal.
            signal.signal(number, lambda caught, _: sys.exit(128 + caught))
    # These imports come after the handlers, so that Ctrl-C during them prints no traceback.
    from panter.cli.app import app
    from panter.cli.messages import plain_warnings, print_message
    from panter.errors import SimulationError
    from panter_common.errors import InputError

    try:
        with plain_warnings():
            app(prog_name="panter")
    except InputError as error:
        print_message(f"error: {error}")
        sys.exit(_BAD_INPUT)
    except (SimulationError, ImportError) as error:
        print_message(f"the run failed: {error}")
        sys.exit(_RUN_FAILED)
