from setuptools import find_packages, setup

setup(
    name="panter_common",
    version="1.2.0",
    packages=find_packages(include=["panter_common*"]),
    package_data={"panter_common": ["py.typed", "networking/*.xml"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/panter_common"]),
        ("share/panter_common", ["package.xml"]),
    ],
)
