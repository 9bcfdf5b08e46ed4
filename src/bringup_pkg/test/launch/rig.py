"""A real `ros2 launch` as a user starts it, and a user's node to drive and watch it with."""

import contextlib
import json
import math
import os
import signal
import subprocess
import time
from pathlib import Path

import psutil
import pytest
import rclpy
from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import Odometry
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import JointState
from simulation_interfaces.msg import Result, SimulationState
from simulation_interfaces.srv import GetEntityState, SetSimulationState, StepSimulation
from std_msgs.msg import Float64MultiArray
from tf2_msgs.msg import TFMessage

from panter_common.gazebo import GAZEBO
from panter_common.names import DEFAULT_STEP
from panter_worlds.running import network_environment

# Only a hang should ever use this up (s). Everything that is measured is in simulated time.
PATIENCE = 180
HEADLESS = {"gui": "false", "rviz": "false", "teleop": "false"}
LATCHED = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
EFFORTS, STEERING = "effort_controller/commands", "steering_controller/commands"


def twist(speed, yaw_rate=0.0):
    return Twist(linear=Vector3(x=float(speed)), angular=Vector3(z=float(yaw_rate)))


def array(*values):
    return Float64MultiArray(data=[float(value) for value in values])


def stamp(message):
    return message.header.stamp.sec + message.header.stamp.nanosec * 1e-9


def position(odometry):
    point = odometry.pose.pose.position
    return point.x, point.y, point.z


def pitch(quaternion):
    return math.asin(2 * (quaternion.w * quaternion.y - quaternion.z * quaternion.x))


def yaw(quaternion):
    q = quaternion
    return math.atan2(2 * (q.w * q.z + q.x * q.y), 1 - 2 * (q.y**2 + q.z**2))


def without_ros(code, *arguments):
    """What a Python program prints as JSON in the environment of ./run, which has `panter`."""
    root = Path(__file__).parents[4]
    if not Path(os.environ.get("PANTER_HOME", root / ".run"), "project.stamp").exists():
        pytest.skip("this needs the simulator without ROS too. Run: ./run panter doctor")
    command = [root / "run", "python", "-c", code, *map(str, arguments)]
    return json.loads(subprocess.check_output(command, text=True))


def gazebo_command(*arguments):
    """What Gazebo's own command prints."""
    environment = {**os.environ, **network_environment()}
    return subprocess.check_output([GAZEBO.program, *arguments], env=environment, timeout=PATIENCE)


def ask_world(service, kind, request):
    package = GAZEBO.message_package
    types = ("--reqtype", f"{package}.{kind}", "--reptype", f"{package}.Boolean")
    name = f"/world/PanterWorld/{service}"
    gazebo_command("service", "-s", name, "--timeout", "30000", *types, "--req", request)


def as_terminal_job():
    """Gives a new process its own process group, which can get Ctrl-C as from a terminal."""
    os.setpgrp()
    # A shell that started the tests in the background left SIGINT ignored.
    signal.signal(signal.SIGINT, signal.SIG_DFL)


class Launch:
    def __init__(self, log, file, environment=None, package="bringup_pkg", **arguments):
        self._log, self._log_folder = log, log.with_suffix("")
        command = ["ros2", "launch", package, f"{file}.launch.py"]
        command += [f"{name}:={value}" for name, value in arguments.items()]
        settings = {"PYTHONUNBUFFERED": "1", "ROS_LOG_DIR": str(self._log_folder)}
        with log.open("w") as output:
            self.process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                cwd=log.parent,
                env={**os.environ, **settings, **(environment or {})},
                preexec_fn=as_terminal_job,
            )
        self._seen = set()

    @property
    def log(self):
        return self._log.read_text(errors="replace")

    @property
    def log_file(self):
        """All that its processes printed. `log` is only what reached the screen."""
        files = self._log_folder.glob("*/launch.log")
        return "".join(file.read_text(errors="replace") for file in files)

    def wait_for(self, text):
        deadline = time.monotonic() + PATIENCE
        while text not in self.log_file:
            assert self.process.poll() is None and time.monotonic() < deadline, self.log[-3000:]
            time.sleep(0.05)
        return self

    def ready(self):
        return self.wait_for(" is ready")

    def processes(self):
        """Every process that this launch has started and that still runs, orphans included."""
        with contextlib.suppress(psutil.NoSuchProcess):
            if self.process.poll() is None:
                self._seen |= set(psutil.Process(self.process.pid).children(recursive=True))
        return [process for process in self._seen if _runs(process)]

    def find(self, text):
        """The newest of its processes with `text` in the command line."""
        matches = [p for p in self.processes() if text in " ".join(p.cmdline())]
        return max(matches, key=psutil.Process.create_time)

    def ctrl_c(self):
        self.processes()
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGINT)
        return self.process.wait(PATIENCE)

    def leftovers(self):
        psutil.wait_procs(self.processes(), timeout=5)
        return [process.cmdline() for process in self.processes()]

    def close(self):
        self.ctrl_c()
        for process in self.processes():
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()


def _runs(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Probe:
    """A node whose clock is the ground truth's."""

    def __init__(self, namespace="", domain=None):
        self._context = rclpy.Context()
        self._context.init(args=[], domain_id=domain)
        self.node = rclpy.create_node("probe", namespace=namespace, context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._publishers, self._clients = {}, {}
        self.truths = self.listen(Odometry, "ground_truth/odom")

    def close(self):
        self._executor.shutdown()
        # Humble's destroy_node leaves action clients alive, and later tests would see their topics.
        for waitable in list(self.node.waitables):
            if isinstance(waitable, ActionClient):
                waitable.destroy()
        self.node.destroy_node()
        self._context.shutdown()

    @property
    def truth(self):
        self.until(lambda: self.truths)
        return self.truths[-1]

    @property
    def speed(self):
        return self.truth.twist.twist.linear.x

    @property
    def yaw_rate(self):
        return self.truth.twist.twist.angular.z

    def listen(self, kind, topic, qos=200):
        """A list that fills with the topic's messages."""
        messages = []
        self.node.create_subscription(kind, topic, messages.append, qos)
        return messages

    def record(self, kinds, seconds, **commands):
        """Each topic's messages over the same simulated `seconds`. `kinds` maps topic to type."""
        records = {topic: [] for topic in kinds}
        subscriptions = [
            self.node.create_subscription(kind, topic, records[topic].append, 200)
            for topic, kind in kinds.items()
        ]
        for topic, messages in records.items():
            try:
                self.until(messages.__len__, **commands)
            except AssertionError:
                publishers = self.node.count_publishers(self.node.resolve_topic_name(topic))
                pytest.fail(f"{topic} is silent, and has {publishers} publishers")
        self.run(0.2, **commands)
        for messages in records.values():
            messages.clear()
        self.run(seconds, **commands)
        for subscription in subscriptions:
            self.node.destroy_subscription(subscription)
        return records

    def frames(self, *children):
        """Returns each frame's parent in TF, once these `children` have one."""
        # A new probe may find one node's transforms seconds after it finds another's.
        while not set(children) <= (parents := self._frames_now()).keys():
            assert stamp(self.truth) < 300, f"TF has only {parents}"
        return parents

    def _frames_now(self):
        fixed = self.listen(TFMessage, "/tf_static", LATCHED)
        moving = self.record({"/tf": TFMessage}, 1.0)["/tf"]
        self.until(lambda: fixed)
        transforms = [t for message in fixed + moving for t in message.transforms]
        edges = {(t.child_frame_id, t.header.frame_id) for t in transforms}
        assert len(dict(edges)) == len(edges), "a frame has two parents"
        return dict(edges)

    def advertise(self, kind, topic, qos=10):
        publisher = self.node.create_publisher(kind, topic, qos)
        self.wait(publisher.get_subscription_count)
        self._publishers[topic] = publisher

    def publish(self, topic, message):
        if topic not in self._publishers:
            self.advertise(type(message), topic)
        self._publishers[topic].publish(message)

    def call(self, kind, service, **fields):
        if service not in self._clients:
            self._clients[service] = self.node.create_client(kind, service)
            self.wait(self._clients[service].service_is_ready)
            # The server may find a new client later than the client finds it, and drop its reply.
            self.catch_up()
        reply = self._clients[service].call_async(kind.Request(**fields))
        self.wait(reply.done)
        return reply.result()

    def set_state(self, state):
        wanted = SimulationState(state=state)
        return self.call(SetSimulationState, "/set_simulation_state", state=wanted).result.result

    def until(self, condition, send=None):
        """Let the simulation run until `condition` holds. `send` maps topics to commands."""
        self.wait(condition, send)

    def wait(self, condition, send=None):
        """Spin until `condition` holds, repeating the messages that `send` maps topics to."""
        deadline, due = time.monotonic() + PATIENCE, 0.0
        while not condition():
            assert time.monotonic() < deadline, "the simulation did not get there"
            if send and time.monotonic() >= due:
                due = time.monotonic() + 0.03
                for topic, message in send.items():
                    self.publish(topic, message)
            self._executor.spin_once(timeout_sec=0.01)

    def readers(self, topic):
        """Fast DDS tells of a subscription some time before it tells which node has it."""
        find = self.node.get_subscriptions_info_by_topic
        self.until(lambda: all("UNKNOWN" not in each.node_name for each in find(topic)))
        return find(topic)

    def catch_up(self):
        """Drop what queued up while the test was not spinning."""
        deadline = time.monotonic() + 0.3
        self.wait(lambda: time.monotonic() > deadline)

    def run(self, seconds, send=None):
        end = stamp(self.truth) + seconds
        self.until(lambda: stamp(self.truths[-1]) >= end - 1e-6, send)

    def drift(self, seconds):
        """How far the vehicle moves in the next `seconds`."""
        start = position(self.truth)
        self.run(seconds)
        return math.dist(start, position(self.truth))


class SteppingProbe(Probe):
    """A probe that pauses the world and steps it, so that no result depends on the machine's pace.

    After each few steps it waits for the drive node and for its own subscriptions. So commands are
    repeated in simulated time, and a node that is short of CPU time never falls far behind.
    """

    def __init__(self, namespace="", steps=20):
        super().__init__(namespace)
        self._steps = steps
        # The drive node publishes the odometry after its commands.
        self._streams = [
            self.truths,
            self.listen(JointState, "joint_states"),
            self.listen(Odometry, "odom"),
        ]
        self.wait(lambda: all(self._streams))
        self.set_state(SimulationState.STATE_PAUSED)
        self._time = stamp(
            self.call(GetEntityState, "/get_entity_state", entity=namespace or "panter").state
        )

    def close(self):
        try:
            self.set_state(SimulationState.STATE_PLAYING)
        finally:
            super().close()

    def until(self, condition, send=None):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, "the simulation did not get there"
            for topic, message in (send or {}).items():
                self.publish(topic, message)
            self.step()

    def step(self):
        reply = self.call(StepSimulation, "/step_simulation", steps=self._steps)
        assert reply.result.result == Result.RESULT_OK, reply.result.error_message
        self._time += self._steps * DEFAULT_STEP
        self._wait_for_streams()

    def _wait_for_streams(self):
        # The slowest stream has a period of 0.02 s. The controllers may skip a joint state, and
        # none follows while the world is paused, so the wait has an end.
        oldest, deadline = self._time - 0.0275, time.monotonic() + 2
        self.wait(
            lambda: (
                all(stamp(each[-1]) > oldest for each in self._streams)
                or time.monotonic() > deadline
            )
        )
