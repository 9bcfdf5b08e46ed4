"""Each node runs as a process of its own, and a test talks to it through real rclpy."""

import importlib.util
import os
import subprocess
import sys
import time
import uuid

import pytest
import rclpy
from rclpy.executors import SingleThreadedExecutor

from panter_common.networking.environment import configure


class Graph:
    """A node in a namespace that no other test uses."""

    def __init__(self, context, log):
        self.namespace = f"/test_{uuid.uuid4().hex[:8]}"
        self.node = rclpy.create_node("probe", namespace=self.namespace, context=context)
        self.executor = SingleThreadedExecutor(context=context)
        self.executor.add_node(self.node)
        self.processes = []
        self.log = log

    def start(self, entry_point, stdin=subprocess.DEVNULL, stdout=None, **parameters):
        module, function = entry_point.split(":")
        code = f"from panter_control.nodes.{module} import {function}; exit({function}())"
        command = [sys.executable, "-c", code, "--ros-args", "-r", f"__ns:={self.namespace}"]
        for name, value in parameters.items():
            command += ["-p", f"{name}:={value}"]
        with self.log.open("a") as log:
            process = subprocess.Popen(command, stdin=stdin, stdout=stdout or log, stderr=log)
        self.processes.append(process)
        return process

    def listen(self, kind, topic):
        """A list that fills with the topic's messages, once the node under test publishes it."""
        messages = []
        self.node.create_subscription(kind, topic, messages.append, 100)
        self.until(lambda: self.node.count_publishers(self.node.resolve_topic_name(topic)))
        return messages

    def publisher(self, kind, topic):
        publisher = self.node.create_publisher(kind, topic, 10)
        self.until(publisher.get_subscription_count)
        return publisher

    def until(self, condition, repeat=lambda: None):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, f"Still waiting. The log:\n{self.log.read_text()}"
            repeat()
            self.spin(0.005)

    def spin(self, seconds):
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            self.executor.spin_once(timeout_sec=0.005)


@pytest.fixture(scope="package")
def ros_context(tmp_path_factory):
    with pytest.MonkeyPatch.context() as environment:
        environment.setenv("ROS_DOMAIN_ID", str(1 + os.getpid() % 50))
        closed = {**os.environ, "PANTER_NETWORK": "0"}
        configure(closed)
        for name, value in closed.items():
            environment.setenv(name, value)
        environment.setenv("ROS_LOG_DIR", str(tmp_path_factory.mktemp("ros_log")))
        if importlib.util.find_spec("ackermann_msgs") is None:
            # PyPI's rclpy has no ackermann_msgs. The launch tests send the real message.
            folder = tmp_path_factory.mktemp("messages")
            (folder / "ackermann_msgs").mkdir()
            (folder / "ackermann_msgs/msg.py").write_text(
                "from std_msgs.msg import Empty as AckermannDriveStamped"
            )
            environment.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
        context = rclpy.Context()
        context.init(args=[])
        yield context
        context.shutdown()


@pytest.fixture
def graph(ros_context, tmp_path):
    graph = Graph(ros_context, tmp_path / "node.log")
    yield graph
    for process in graph.processes:
        process.terminate()
        process.wait(30)
    graph.executor.shutdown()
    graph.node.destroy_node()
