"""What follows when one of the launch's processes ends."""

import shutil
from collections.abc import Callable, Sequence

from ament_index_python.packages import get_packages_with_prefixes
from launch.actions import LogInfo, Shutdown
from launch.events.process import ProcessExited

from launch import Action, LaunchContext

OnExit = Callable[[ProcessExited, LaunchContext], Sequence[Action]]

# A launch that is killed outright cannot end its processes, so the kernel is asked to.
TIED_TO_LAUNCH = "setpriv --pdeathsig TERM" if shutil.which("setpriv") else ""


def installed(package: str) -> bool:
    return package in get_packages_with_prefixes()


def then(name: str, *actions: Action) -> OnExit:
    """After a clean exit, run `actions`. After any other, end the launch and name the process."""

    def on_exit(event: ProcessExited, context: LaunchContext) -> Sequence[Action]:
        if context.is_shutdown:
            return []
        if event.returncode != 0:
            # Only an exception gives `ros2 launch` a failing exit status.
            raise RuntimeError(f"{name} died with status {event.returncode}, so the launch ends.")
        return actions

    return on_exit


def required(name: str) -> OnExit:
    """The launch does not go on without this process."""
    return then(name, LogInfo(msg=f"{name} has ended, so the launch ends."), Shutdown())
