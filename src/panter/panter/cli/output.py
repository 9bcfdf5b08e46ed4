"""What every reporting command does around its work: claim a folder, show progress, publish."""

import contextlib
import os
import shlex
import sys
from collections.abc import Collection, Iterator, Sequence

from rich.console import Console

from panter.cli.messages import print_message, progress_display, warned
from panter.cli.options import Arguments
from panter.reporting import formats
from panter.reporting.circumstances import with_circumstances, without_unused_keys
from panter.reporting.folder import Manifest, open_result_folder
from panter.reporting.result import Result
from panter.simulation.key_usage import Run
from panter.version import version
from panter.workers import Workers
from panter_common.files.fingerprint import fingerprint
from panter_description.vehicle import Vehicle


class Output:
    """Enter it before the work, so that a bad --out is found first, and `publish` inside it.

    `inputs` is whatever the results depend on. Only a command with the same name and inputs may
    write to the same folder again. `files` names what the command writes there besides its report,
    so that a user's file of the same name is refused before the work starts. `runs` are the ways in
    which it runs the vehicle. The answer and the report name only the keys that they use.
    """

    def __init__(
        self,
        name: str,
        given: Arguments,
        *,
        inputs: object,
        engine: str | None = None,
        files: Collection[str] = (),
        runs: Sequence[Run] = (),
    ) -> None:
        self._runs = runs
        self._name, self._given, self._engine, self._files = name, given, engine, files
        self._claim = Manifest(shlex.join(["panter", *sys.argv[1:]]), fingerprint((name, inputs)))
        self._whole_run = contextlib.ExitStack()
        self._work = contextlib.ExitStack()

    def __enter__(self) -> "Output":
        with contextlib.ExitStack() as stack:
            self.folder = stack.enter_context(
                open_result_folder(self._given["out"], self._name, self._claim, self._files)
            )
            stack.enter_context(self._work)
            self._work.enter_context(_stdout_to_stderr())
            self.progress = self._work.enter_context(progress_display(self._name))
            # Its processes start when it is first used, and end with the work.
            workers = Workers(self._given.get("jobs"), self.progress)
            self.map_trials = self._work.enter_context(workers).map
            self._whole_run = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._whole_run.close()

    def publish(
        self, result: Result, vehicle: Vehicle | None = None, surfaces: Sequence[str] = ()
    ) -> None:
        """Write the files and print the result. A failed result exits with status 1.

        The answer is made to say what `vehicle` and `surfaces` it holds for.
        """
        self._work.close()
        result = without_unused_keys(result, self._runs)
        if vehicle is not None:
            result = with_circumstances(result, vehicle, surfaces, runs=self._runs)
        # Matplotlib is slow to import, and neither --help nor a refusal needs it.
        from panter.reporting.html_report import as_html

        origin = formats.Origin(self._claim.command, version(), warned(), self._engine)
        document = formats.as_json(result, origin)
        try:
            self.folder.write(
                {
                    "report.html": as_html(result, origin),
                    "results.csv": formats.as_csv(result),
                    "results.json": document,
                }
            )
        finally:
            # Even if the disk has filled meanwhile, the answer is not lost.
            if self._given["json"]:
                print(document, end="", flush=True)
            else:
                formats.print_result(result, Console(highlight=False), self._engine)
        print_message(f"Report: {self.folder.path / 'report.html'}")
        if result.failed:
            sys.exit(1)


@contextlib.contextmanager
def _stdout_to_stderr() -> Iterator[None]:
    """Keep stdout for the result, whatever Gazebo's libraries print, here or in a worker."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)
