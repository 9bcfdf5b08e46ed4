"""STL, OBJ and COLLADA files as exporters write them."""

import struct
import sys

import numpy as np
import pytest

from panter_common.errors import InputError
from panter_worlds.ground.mesh_file import read_triangles

A, B, C, D, E = (0, 0, 1), (4, 0, 2), (4, 3, 0.5), (0, 3, -1), (-2, 1, 0)
SQUARE = [(A, B, C), (A, C, D)]
VERTICES = "".join(f"v {x} {y} {z}\n" for x, y, z in (A, B, C, D))
COLLADA = """<?xml version="1.0" encoding="utf-8"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><created>2024-05-01T10:00:00</created><unit name="dm" meter="0.1"/>
<up_axis>Y_UP</up_axis></asset>
<library_geometries><geometry id="g"><mesh>
<source id="p"><float_array id="a" count="12">0 0 0 40 0 10 40 30 -5 0 30 -20</float_array>
<technique_common><accessor source="#a" count="4" stride="3"><param name="X" type="float"/>
<param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
FACES
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s"><node id="n"><translate>0 0 10</translate>
<instance_geometry url="#g"/></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene></COLLADA>"""
INPUT = '<input semantic="VERTEX" source="#v" offset="0"/>'
TRIANGLES = f'<triangles count="2">{INPUT}<p>0 1 2 0 2 3</p></triangles>'


def text_stl(triangles, name="ground"):
    facets = "".join(
        " facet normal 0 0 1\n  outer loop\n"
        + "".join(f"   vertex {x:e} {y:e} {z:e}\n" for x, y, z in triangle)
        + "  endloop\n endfacet\n"
        for triangle in triangles
    )
    return f"solid {name}\n{facets}endsolid {name}\n"


def binary_stl(triangles, header=b""):
    records = (struct.pack("<12fH", 0, 0, 1, *np.ravel(each), 0) for each in triangles)
    return header.ljust(80) + struct.pack("<I", len(triangles)) + b"".join(records)


@pytest.fixture
def read(tmp_path):
    def read(suffix, content):
        path = tmp_path / f"mesh.{suffix}"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_triangles(path)

    return read


@pytest.mark.parametrize(
    "suffix, content",
    [
        ("stl", binary_stl(SQUARE)),
        ("STL", binary_stl(SQUARE, b"solid made by a CAD program")),
        ("stl", text_stl(SQUARE)),
        ("stl", text_stl(SQUARE).upper().replace("\n", "\r\n")),
        ("stl", text_stl(SQUARE, "vertex 1 de Málaga").encode("cp1252")),
        ("stl", text_stl(SQUARE).encode("utf-16")),
        ("stl", text_stl(SQUARE[:1]) + text_stl(SQUARE[1:])),
        ("obj", VERTICES + "f 1 2 3\nf 1 3 4"),
        ("obj", VERTICES + "f 1 2 3 4\nf 1 2\nl 1 3\n"),
        ("obj", f"mtllib a.mtl\n{VERTICES}vt 0 0\nvn 0 0 1\nf 1/1/1 2/1/1 3/1/1\nf 1//1 3//1 4//1"),
        ("obj", VERTICES.replace("\n", " 0.2 0.4 0.6\n") + "f 1 2 \\\n3 4 # A square\n"),
        ("obj", (VERTICES + "  f 1 2 3 4\n").replace(" ", "\t").replace("\n", "\r\n")),
        ("obj", (VERTICES + "f 1 2 3 4\n").encode("utf-8-sig")),
        ("obj", f"o Peñón\n{VERTICES}f 1 2 3 4\n".encode("utf-16")),
    ],
    ids=lambda value: value if len(value) == 3 else "",
)
def test_every_way_to_write_a_square_gives_its_two_triangles(read, suffix, content):
    triangles, up_axis = read(suffix, content)
    assert np.array_equal(triangles, SQUARE) and up_axis is None


def test_a_negative_index_counts_back_from_the_latest_vertex(read):
    text = f"o first\n{VERTICES}f -4 -3 -2\no second\nv -2 1 0\nf -5 -2 -1\n"
    assert np.array_equal(read("obj", text)[0], [(A, B, C), (A, D, E)])


def test_a_polygon_becomes_a_fan(read):
    triangles, _ = read("obj", f"{VERTICES}v -2 1 0\nf 1 2 3 4 5\n")
    assert np.array_equal(triangles, [*SQUARE, (A, D, E)])


@pytest.mark.parametrize(
    "faces",
    [
        TRIANGLES,
        f'<polylist count="1">{INPUT}<vcount>4</vcount><p>0 1 2 3</p></polylist>',
        f'<polygons count="1">{INPUT}<p>0 1 2 3</p></polygons>',
    ],
    ids=["triangles", "polylist", "polygons"],
)
def test_collada_gives_its_unit_its_placement_and_its_up_axis(read, faces):
    triangles, up_axis = read("dae", COLLADA.replace("FACES", faces))
    assert triangles == pytest.approx(np.array(SQUARE)) and up_axis == "Y_UP"


@pytest.mark.parametrize(
    "suffix, content, cause",
    [
        ("stl", b"", "empty"),
        ("stl", binary_stl(SQUARE)[:-20], "end is missing"),
        ("stl", binary_stl([]), "it has none"),
        ("stl", text_stl(SQUARE) + text_stl(SQUARE)[:-30], "end is missing"),
        ("stl", text_stl([(A, B, (0, 0, np.nan))]), "not three numbers"),
        ("obj", VERTICES, "it has none"),
        ("obj", VERTICES + "v 1 2\nf 1 2 3", "line 5"),
        ("obj", VERTICES + "f 1 2 x", "line 5"),
        ("obj", VERTICES + "f 1 2 " + "9" * 30, "line 5"),
        ("obj", VERTICES + "f 1 2 5", "vertex that is missing"),
        ("obj", VERTICES + "f 0 1 2", "vertex that is missing"),
        ("obj", VERTICES + "f -5 1 2", "vertex that is missing"),
        ("dae", COLLADA[:400], "XML"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 25 else "",
)
def test_a_damaged_file_is_refused_with_its_cause(read, suffix, content, cause):
    with pytest.raises(InputError, match=rf"mesh\.{suffix}: .*{cause}.*export it again"):
        read(suffix, content)


def test_a_whole_file_of_another_kind_is_named(read):
    with pytest.raises(InputError, match="this is a Git LFS pointer, and not a mesh in STL"):
        read("stl", "version https://git-lfs.github.com/spec/v1\n")


@pytest.mark.parametrize("error", ["ImportError", "AttributeError", "ValueError"])
def test_a_library_that_fails_to_import_is_not_called_a_damaged_file(
    read, tmp_path, monkeypatch, error
):
    (tmp_path / "collada.py").write_text(f"raise {error}('another NumPy')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "collada", raising=False)
    with pytest.raises(ImportError, match=r"pycollada cannot be imported .*another NumPy"):
        read("dae", COLLADA.replace("FACES", TRIANGLES))
