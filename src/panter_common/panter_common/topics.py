"""The ROS topics and modes that more than one module names. Topics are relative to a namespace."""

from panter_common.names import WHEEL_JOINTS

MODES = ("velocity", "torque", "ideal")
COMMAND_TIMEOUT = 0.5  # s

TWIST = "cmd_vel"
TWIST_STAMPED = "cmd_vel_stamped"
ACKERMANN = "ackermann_cmd"
GROUND_TRUTH = "ground_truth/odom"
EFFORTS = "effort_controller/commands"
WHEEL_SPEEDS = "velocity_controller/commands"
STEERING = "steering_controller/commands"
BRAKE = "brake"
MOTOR_TEMPERATURES = "motor_temperatures"
ROUTE = "follow_route/route"
WORLD_DESCRIPTION = "/world_description"
FORCE_TORQUE = tuple(
    f"model/panter/{joint}/sensor/force_torque_sensor/force_torque" for joint in WHEEL_JOINTS
)


# Topics under _plant/ are internal: they connect our nodes to the simulated vehicle (the plant).
# These carry ros2_control's joint states, and the battery and the motors from Gazebo.
PLANT_JOINT_STATES = "_plant/joint_states"
PLANT_BATTERY = "_plant/battery"
PLANT_TEMPERATURES = "_plant/motor_temperatures"
# These carry the keys that teleop_can reads, and the panel that it shows.
CAN_KEYS, CAN_PANEL = "_plant/can/keys", "_plant/can/panel"
# These give the pose at which a service has put a vehicle, or to which it has reset one. The
# message's frame is the vehicle's name.
PLACED, RESET = "/_plant/placed", "/_plant/reset"
# This carries the IMU's reading with its orientation in the map's axes, for a map whose axes are
# not east and north.
IMU_IN_MAP = "_plant/imu_in_map"


def exact_topic(sensor: str) -> str:
    """Returns the topic of an IMU's or a GNSS receiver's readings before noise is added."""
    return f"_plant/sensors/{sensor}"
