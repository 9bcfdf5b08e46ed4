"""A whole file of the wrong kind is told what it is, and is not called damaged."""

import gzip
import io
import json
import re
import zipfile
from pathlib import Path

import pytest
from PIL import Image
from yaml.composer import Composer

from panter import InputError, load_terrain, load_vehicle
from panter.logs import read_logs
from panter.sizing.requirements_file import read_requirements
from panter_control.routes.route_file import read_route
from panter_description.components.efficiency_file import read_efficiency_map
from panter_description.components.tir import read_tir
from panter_worlds.world import load_world


def zipped(name, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        archive.writestr(name, "x,y\n0,0\n9,0\n")
    return data.getvalue()


def picture():
    data = io.BytesIO()
    Image.new("L", (4, 4)).save(data, "PDF")
    return data.getvalue()


LINE = {"type": "Feature", "geometry": {"type": "LineString", "coordinates": [[0, 0], [1, 1]]}}
FILES = {
    "zip": (zipped("site.csv"), "zip archive.*give the file that is inside"),
    "bzip2 zip": (zipped("site.csv", zipfile.ZIP_BZIP2), "zip archive.*give the file that is"),
    "gzip": (gzip.compress(b"x,y\n0,0\n", mtime=0), "gzip archive.*Unpack it"),
    "geojson": (json.dumps(LINE, indent=1).encode(), "GeoJSON.*export it as GPX"),
    "page": (b"<!DOCTYPE html>\n<html><p>Please log in<br></html>", "web page.*Download the file"),
    "pdf": (picture(), "PDF document"),
    "laz": (b"LASF" + bytes(20) + b"\x01\x04" + bytes(300), "point cloud.*Make a grid"),
}
READERS = {
    "site.tif": load_terrain,
    "site.dat": load_terrain,
    "site.asc": load_terrain,
    "site.xyz": load_terrain,
    "route.gpx": lambda path: read_route(path, load_world("flat")),
    "log.csv": lambda path: read_logs([path]),
    "log.mcap": lambda path: read_logs([path]),
    "tyre.tir": read_tir,
    "map.csv": read_efficiency_map,
}


@pytest.mark.parametrize("name", READERS)
@pytest.mark.parametrize("kind", FILES)
def test_a_file_of_another_kind_is_named(tmp_path, monkeypatch, name, kind):
    monkeypatch.chdir(tmp_path)
    data, message = FILES[kind]
    Path(name).write_bytes(data)

    with pytest.raises(InputError, match=f"{name}.*{message}") as refusal:
        READERS[name](Path(name))

    assert not re.search("damaged|cut short|not a whole", str(refusal.value))


def test_a_binary_file_of_no_known_kind_is_not_called_damaged(tmp_path):
    (tmp_path / "a.csv").write_bytes(bytes(range(1, 256)) + bytes(9))

    with pytest.raises(InputError, match="a binary file, and not text"):
        read_logs([tmp_path / "a.csv"])


def test_a_folder_that_is_no_bag_is_not_called_a_broken_one(tmp_path):
    with pytest.raises(InputError, match="holds no ROS 2 bag"):
        read_logs([tmp_path])


YAML_READERS = {
    "vehicle.yaml": load_vehicle,
    "needs.yaml": read_requirements,
    "route.yaml": lambda path: read_route(path, load_world("flat")),
    "metadata.yaml": lambda path: read_logs([path]),
}


@pytest.mark.parametrize("name", YAML_READERS)
@pytest.mark.parametrize(
    "text", ["[" * 5000 + "]" * 5000, "a: " + "{a: [" * 2000], ids=["lists", "maps"]
)
def test_nested_brackets_are_refused_before_the_rest_is_read(tmp_path, monkeypatch, name, text):
    (tmp_path / name).write_text(text)
    positions, compose_node = [], Composer.compose_node

    def noting_position(loader, *arguments):
        # The stock vehicle is read too, and its first line is a comment.
        if loader.peek_event().start_mark.line == 0:
            positions.append(loader.peek_event().start_mark.index)
        return compose_node(loader, *arguments)

    monkeypatch.setattr(Composer, "compose_node", noting_position)

    with pytest.raises(InputError, match="nested"):
        YAML_READERS[name](tmp_path / name)

    assert max(positions, default=0) < 100
