"""Publishes the health of one part of the vehicle on /diagnostics."""

from collections.abc import Callable

from builtin_interfaces.msg import Time

from panter_control.control.health import Health
from panter_control.nodes.process import NodeProcess

Report = Callable[[Time, Callable[[], Health]], None]


def reporter(process: NodeProcess) -> Report:
    """Returns a function that publishes a part's health, at most once per simulated second."""
    # The import is here because the node tests also run where this package is not installed.
    from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue

    publisher = process.node.create_publisher(DiagnosticArray, "/diagnostics", 10)
    last_second = -1

    def report(stamp: Time, health_now: Callable[[], Health]) -> None:
        nonlocal last_second
        if stamp.sec == last_second:
            return
        last_second = stamp.sec
        health = health_now()
        status = DiagnosticStatus(
            level=bytes([health.level]),
            name=f"{process.model}: {health.name}",
            message=health.message,
            hardware_id=process.model,
            values=[
                KeyValue(key=key, value=f"{value:.4g}") for key, value in health.values.items()
            ],
        )
        message = DiagnosticArray(status=[status])
        message.header.stamp = stamp
        publisher.publish(message)

    return report
