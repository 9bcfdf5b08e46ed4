from setuptools import find_packages, setup

setup(
    name="panter_planning",
    version="1.2.0",
    packages=find_packages(include=["panter_planning*"]),
    package_data={"panter_planning": ["py.typed"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/panter_planning"]),
        ("share/panter_planning", ["package.xml"]),
    ],
)
