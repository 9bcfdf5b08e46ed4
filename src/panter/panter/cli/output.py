"""Opens a command's results folder, shows its progress, and writes and prints its result."""

import contextlib
import os
import shlex
import sys
from collections.abc import Collection, Iterator, Sequence

from rich.console import Console

from panter.cli.messages import print_message, progress_display, shown_warnings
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
    """The context in which a command does its work and then calls `publish`.

    Enter it before the work, so that a bad --out is refused at once.

    `inputs` is whatever the results depend on. Only a command with the same name and inputs may
    write to the same folder again. `files` names what the command writes there besides its report,
    so that a user's file of the same name is refused before the work starts. `runs` are the ways in
    which it runs the vehicle. The answer and the report name only the keys that they use. A
    command that draws its own panel turns off the progress bar with `has_bar`.
    """

    def __init__(
        self,
        name: str,
        arguments: Arguments,
        *,
        inputs: object,
        engine: str | None = None,
        files: Collection[str] = (),
        runs: Sequence[Run] = (),
        has_bar: bool = True,
    ) -> None:
        self.runs, self._has_bar = runs, has_bar
        self._name, self._arguments, self._engine, self._files = name, arguments, engine, files
        self._manifest = Manifest(
            shlex.join(["panter", *sys.argv[1:]]), fingerprint((name, inputs))
        )
        self._command_stack = contextlib.ExitStack()
        self._work_stack = contextlib.ExitStack()

    def __enter__(self) -> "Output":
        with contextlib.ExitStack() as stack:
            self.folder = stack.enter_context(
                open_result_folder(self._arguments["out"], self._name, self._manifest, self._files)
            )
            stack.enter_context(self._work_stack)
            self._work_stack.enter_context(_stdout_to_stderr())
            self.progress = self._work_stack.enter_context(
                progress_display(self._name, self._has_bar)
            )
            # The worker processes start at their first use, and end when `publish` is called.
            workers = Workers(self._arguments.get("jobs"), self.progress)
            self.map_trials = self._work_stack.enter_context(workers).map
            self._command_stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._command_stack.close()

    def publish(
        self, result: Result, vehicle: Vehicle | None = None, surfaces: Sequence[str] = ()
    ) -> None:
        """Writes the files and prints the result. A failed result exits with status 1.

        With a `vehicle`, the answer also names its payload, its changed keys and the `surfaces`.
        """
        self._work_stack.close()
        result = without_unused_keys(result, self.runs)
        if vehicle is not None:
            result = with_circumstances(result, vehicle, surfaces, runs=self.runs)
        # Matplotlib is slow to import, and it is not needed until there is a result.
        from panter.reporting.html_report import as_html

        origin = formats.Origin(self._manifest.command, version(), shown_warnings(), self._engine)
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
            if self._arguments["json"]:
                print(document, end="", flush=True)
            else:
                formats.print_result(result, Console(highlight=False), self._engine)
        print_message(f"Report: {self.folder.path / 'report.html'}")
        if result.failed:
            sys.exit(1)


@contextlib.contextmanager
def _stdout_to_stderr() -> Iterator[None]:
    """Sends stdout to stderr, so that text from Gazebo's libraries cannot mix with the result."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)
