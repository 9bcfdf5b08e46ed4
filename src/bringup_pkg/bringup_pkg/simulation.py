"""The actions of each launch file. Each function takes that file's launch arguments."""

from collections.abc import Mapping
from typing import Any

from bringup_pkg.navigation import check_installed
from bringup_pkg.preparation.can_bus import can_parameters
from bringup_pkg.preparation.navigation import check_navigable
from bringup_pkg.preparation.session import Session
from bringup_pkg.preparation.settings import Arguments, SpawnSettings, flag
from bringup_pkg.preparation.view_files import persistent_view, user_view
from bringup_pkg.spawn import spawn_actions
from bringup_pkg.windows import rviz
from bringup_pkg.world import world_actions
from launch import Action
from panter_common.display import can_render
from panter_common.names import MODEL


def world(arguments: Arguments) -> list[Action]:
    return world_actions(arguments, Session.start(arguments, can_render()), None)


def spawn(arguments: Arguments) -> list[Action]:
    session = Session.join()
    vehicle = SpawnSettings.parse(arguments, session.world_settings.world)
    return spawn_actions(arguments, session, vehicle, maybe_paused=True)


def view(arguments: Arguments) -> list[Action]:
    namespace = arguments["namespace"].strip("/")
    model, own = namespace or MODEL, user_view(arguments)
    fitted = Session.join().view_of(model).read_text("utf-8")
    return [rviz(namespace, lambda: own or persistent_view(model, fitted))]


def world_and_spawn(
    arguments: Arguments,
    mode: str,
    *,
    navigates: bool = False,
    can: Mapping[str, Any] | None = None,
) -> list[Action]:
    session = Session.start(arguments, can_render())
    try:
        vehicle = SpawnSettings.parse({**arguments, "mode": mode}, session.world_settings.world)
        if navigates:
            check_navigable(vehicle, session.renders)
        return [
            *world_actions(arguments, session, vehicle),
            *spawn_actions(
                arguments, session, vehicle, flag(arguments, "paused"), navigates=navigates, can=can
            ),
        ]
    except BaseException:
        session.close()
        raise


def velocity(arguments: Arguments) -> list[Action]:
    return world_and_spawn(arguments, "ideal" if flag(arguments, "ideal") else "velocity")


def torque(arguments: Arguments) -> list[Action]:
    return world_and_spawn(arguments, "torque")


def can_bus(arguments: Arguments) -> list[Action]:
    return world_and_spawn(arguments, "torque", can=can_parameters(arguments))


def navigation(arguments: Arguments) -> list[Action]:
    check_installed()
    return world_and_spawn(arguments, "velocity", navigates=True)
