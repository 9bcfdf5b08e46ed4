from setuptools import find_packages, setup

PROGRAMS = {
    "drive": "drive:main",
    "sensors": "sensors:main",
    "simulation": "simulation:main",
    "navigation": "navigation:main",
    "follow_route": "follow_route:main",
    "start_controllers": "start_controllers:main",
    "wait_for_clock": "wait_for_clock:main",
    "teleop_velocity": "teleop:velocity_main",
    "teleop_torque": "teleop:torque_main",
    "teleop_can": "teleop_can:main",
    # The names in panter_ws.
    "controlVelocidad": "teleop:velocity_main",
    "keyboardcontrolTorque": "teleop:torque_main",
}

setup(
    name="control_pkg",
    version="1.2.0",
    packages=find_packages(include=["panter_control*"]),
    package_data={"panter_control": ["py.typed", "can/*.dbc", "can/*.eds"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/control_pkg"]),
        ("share/control_pkg", ["package.xml"]),
    ],
    entry_points={
        "console_scripts": [
            f"{name} = panter_control.nodes.{target}" for name, target in PROGRAMS.items()
        ]
    },
    extras_require={"test": ["pytest"]},
    zip_safe=False,
)
