from pathlib import Path

from setuptools import setup

setup(
    name="bringup_pkg",
    version="1.2.0",
    packages=["bringup_pkg", "bringup_pkg.preparation"],
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/bringup_pkg"]),
        ("share/bringup_pkg", ["package.xml"]),
        ("share/bringup_pkg/launch", sorted(map(str, Path("launch").glob("*.launch.py")))),
        ("share/bringup_pkg/config", sorted(map(str, Path("config").iterdir()))),
    ],
    extras_require={"test": ["pytest"]},
    zip_safe=False,
)
