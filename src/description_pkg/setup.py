from setuptools import find_packages, setup

setup(
    name="description_pkg",
    version="1.2.0",
    packages=find_packages(include=["panter_description*"]),
    package_data={"panter_description": ["py.typed", "data/*", "rviz/*", "urdf/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/description_pkg"]),
        ("share/description_pkg", ["package.xml"]),
        ("share/description_pkg/launch", ["launch/view.launch.py"]),
    ],
    extras_require={"test": ["pytest"]},
    zip_safe=False,
)
