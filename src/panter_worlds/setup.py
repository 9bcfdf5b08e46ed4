from setuptools import find_packages, setup

setup(
    name="panter_worlds",
    version="1.2.0",
    packages=find_packages(include=["panter_worlds*"]),
    package_data={"panter_worlds": ["py.typed", "data/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/panter_worlds"]),
        ("share/panter_worlds", ["package.xml"]),
    ],
)
