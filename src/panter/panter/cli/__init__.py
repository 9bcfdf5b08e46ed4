"""The `panter` command: its exit statuses, and how it ends."""

import os
import signal
import sys

_RUN_FAILED = 1
_BAD_INPUT = 2


def main() -> None:
    # Many small solves gain nothing from a BLAS thread pool in each worker.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            # Leave through every `with`, so that workers end and the terminal is restored.
            signal.signal(number, lambda caught, _: sys.exit(128 + caught))
    # Imported only now, so that an early Ctrl-C is as quiet as a late one.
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
