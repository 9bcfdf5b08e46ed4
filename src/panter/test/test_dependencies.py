"""What the ROS packages ask rosdep for, and what a broken library is reported as."""

import io
import re
import xml.etree.ElementTree as ET
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest
import yaml

from panter.logs.bag_files import reporting_damage
from panter_common.files.archives import unzipped
from panter_common.tables.workbook import workbook_text
from panter_description.vehicle_file.reader import load_vehicle
from panter_worlds.ground.terrain import Terrain
from panter_worlds.world import load_world
from panter_worlds.world_folder import write_world_folder

ROOT = Path(__file__).parents[3]
MANIFESTS = sorted(ROOT.glob("src/*/package.xml"))


def test_every_python_library_comes_from_apt_and_is_tested_at_ubuntus_version():
    elements = (element for path in MANIFESTS for element in ET.parse(path).getroot())
    keys = {element.text for element in elements if element.tag.endswith("depend")}
    assert not [key for key in keys if key.endswith("-pip")]
    tested = re.findall(r"==\S+  # (\S+)", (ROOT / ".ci/ubuntu-22.04.txt").read_text())
    assert {key for key in keys if key.startswith("python3-")} - {"python3-dev"} == set(tested)


def test_the_docker_image_installs_what_every_package_needs():
    copied = re.findall(r"COPY (\S+package.xml)", (ROOT / "docker/Dockerfile").read_text())
    assert sorted(ROOT / path for path in copied) == MANIFESTS


def fail_to_import(*_, **__):
    raise ImportError("a part of the library is missing")


def read_archive(folder):
    data = io.BytesIO()
    zipfile.ZipFile(data, "w").close()
    unzipped(folder / "a.zip", data.getvalue(), limit=100)


def read_workbook(folder):
    workbook_text(folder / "a.xlsx", {"[Content_Types].xml": b""}, ())


def read_vehicle(folder):
    (folder / "a.yaml").write_text("payload: {mass: 10}")
    load_vehicle(folder / "a.yaml")


def read_world(folder):
    write_world_folder(Terrain(np.zeros((30, 30)), (-15, -15), (1, 1)), folder / "world")
    load_world(str(folder / "world"))


def read_bag(folder):
    with reporting_damage(folder / "a.mcap"):
        np.load(folder / "a.mcap")


@pytest.mark.parametrize(
    "read, library, function",
    [
        (read_archive, zipfile.ZipFile, "infolist"),
        (read_workbook, openpyxl, "load_workbook"),
        (read_vehicle, yaml, "load_all"),
        (read_world, np, "load"),
        (read_bag, np, "load"),
    ],
)
def test_a_failed_import_inside_a_library_is_not_blamed_on_the_file(
    tmp_path, monkeypatch, read, library, function
):
    monkeypatch.setattr(library, function, fail_to_import)
    with pytest.raises(ImportError, match="a part of the library is missing"):
        read(tmp_path)
