"""Hands a node's messages to their callbacks.

rclpy's executor builds a wait set of all the node's entities twice for each message, which adds two
thirds or so to a node's CPU time. This keeps one wait set, of the subscriptions alone.
"""

import time
from typing import Any

from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node


class Inbox:
    """The subscriptions that the node has by now."""

    def __init__(self, node: Node) -> None:
        self._subscriptions: list[Any] = list(node.subscriptions)
        context: Any = node.context.handle
        # No guard conditions, timers, clients, services or events.
        sizes = (len(self._subscriptions), 0, 0, 0, 0, 0)
        self._wait_set = rclpy_implementation.WaitSet(*sizes, context)

    def deliver(self, timeout: float) -> None:
        """Wait up to `timeout` seconds, and deliver one message of each topic that has any."""
        if not self._subscriptions:
            time.sleep(timeout)
            return
        wait_set = self._wait_set
        wait_set.clear_entities()
        for subscription in self._subscriptions:
            wait_set.add_subscription(subscription.handle)
        wait_set.wait(round(timeout * 1e9))
        for index, subscription in enumerate(self._subscriptions):
            if wait_set.is_ready("subscription", index):
                taken = subscription.handle.take_message(subscription.msg_type, subscription.raw)
                if taken is not None:
                    subscription.callback(taken[0])
