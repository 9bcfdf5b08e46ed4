"""Publishes on /diagnostics."""

from collections.abc import Callable

from builtin_interfaces.msg import Time

from panter_control.control.health import Health
from panter_control.nodes.process import Process

Report = Callable[[Time, Callable[[], Health]], None]


def reporter(process: Process) -> Report:
    """What it returns asks for a part's health, and publishes that, once a simulated second."""
    # Imported here so that the nodes also run on a bare rclpy.
    from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue

    publisher, last = process.node.create_publisher(DiagnosticArray, "/diagnostics", 10), -1

    def report(stamp: Time, health_now: Callable[[], Health]) -> None:
        nonlocal last
        if last == (last := stamp.sec):
            return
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
