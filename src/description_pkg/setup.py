from pathlib import Path

from setuptools import find_packages, setup

MODULE = Path("panter_description")
# Data lie inside the module, where the wheel has them too.
DATA = [
    str(path.relative_to(MODULE))
    for path in MODULE.rglob("*")
    if path.is_file() and path.suffix not in (".py", ".pyc")
]

setup(
    name="description_pkg",
    version="1.0.0",
    packages=find_packages(include=["panter_description*"]),
    package_data={"panter_description": DATA},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/description_pkg"]),
        ("share/description_pkg", ["package.xml"]),
        ("share/description_pkg/launch", ["launch/view.launch.py"]),
    ],
    extras_require={"test": ["pytest"]},
    zip_safe=False,
)
