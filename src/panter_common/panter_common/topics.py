"""The ROS topics and modes that more than one module names. Topics are relative to a namespace."""

from panter_common.names import WHEEL_JOINTS

MODES = ("velocity", "torque", "ideal")
COMMAND_TIMEOUT = 0.5

TWIST = "cmd_vel"
TWIST_STAMPED = "cmd_vel_stamped"
ACKERMANN = "ackermann_cmd"
GROUND_TRUTH = "ground_truth/odom"
EFFORTS = "effort_controller/commands"
STEERING = "steering_controller/commands"
BRAKE = "brake"
MOTOR_TEMPERATURES = "motor_temperatures"
ROUTE = "follow_route/route"
WORLD_DESCRIPTION = "/world_description"
FORCE_TORQUE = tuple(
    f"model/panter/{joint}/sensor/force_torque_sensor/force_torque" for joint in WHEEL_JOINTS
)


# The controllers' own joint states, and the drivetrain's as the bridge gives them.
PLANT_JOINT_STATES = "_plant/joint_states"
PLANT_BATTERY = "_plant/battery"
PLANT_TEMPERATURES = "_plant/motor_temperatures"
# Where a service has put a vehicle, and the same if that was a reset. The frame is its name.
PLACED, RESET = "/_plant/placed", "/_plant/reset"
# The IMU's reading with its orientation in the map's axes, where those are not east and north.
IMU_IN_MAP = "_plant/imu_in_map"


def exact_topic(sensor: str) -> str:
    """Where Gazebo's noiseless readings of an IMU or a GNSS receiver wait for their noise."""
    return f"_plant/sensors/{sensor}"
