"""A mission's files for other programs: its route as CSV and GPX, and its chart as a GeoTIFF."""

import math
import xml.etree.ElementTree as ET

import numpy as np
from numpy.typing import NDArray

from panter_control.routes.route import Route
from panter_planning.mobility.mobility_map import Chart
from panter_planning.mobility.traversability import Bar
from panter_worlds.ground.terrain import Terrain
from panter_worlds.world import World

ROUTE_CSV, ROUTE_GPX, MOBILITY = FILES = ("route.csv", "route.gpx", "mobility.tif")
CLASSES = (
    "go",
    "go at some headings",
    "no go: too steep",
    "no go: step or obstacle",
    "no go: soft or slippery",
    "no go: void in the map",
    "no go: ground clearance",
)


def classes_of(chart: Chart) -> NDArray[np.uint8]:
    """Each cell's index into CLASSES."""
    return np.where(chart.bars == Bar.NONE, ~chart.is_free, chart.bars + 1).astype(np.uint8)


def route_csv(route: Route) -> bytes:
    rows = zip(route.points.tolist(), route.speed_limits.tolist(), strict=True)
    lines = [f"{place.real + 0:.3f},{place.imag + 0:.3f},{limit:.2f}\n" for place, limit in rows]
    return "".join(["x,y,speed_limit\n", *lines]).encode()


def route_gpx(route: Route, world: World, relief: Terrain) -> bytes:
    gpx = ET.Element(
        "gpx", version="1.1", creator="Panter simulator", xmlns="http://www.topografix.com/GPX/1/1"
    )
    track = ET.SubElement(gpx, "trk")
    ET.SubElement(track, "name").text = "Panter mission"
    segment = ET.SubElement(track, "trkseg")
    heights = relief.heights_at(route.points.real, route.points.imag)
    for place, height in zip(route.points.tolist(), heights.tolist(), strict=True):
        latitude, longitude = world.geo.to_geographic(place.real, place.imag, height)
        point = ET.SubElement(segment, "trkpt", lat=f"{latitude:.8f}", lon=f"{longitude:.8f}")
        ET.SubElement(point, "ele").text = f"{world.geo.elevation + height:.2f}"
    ET.indent(gpx)
    return bytes(ET.tostring(gpx, encoding="utf-8", xml_declaration=True))


def mobility_tif(chart: Chart) -> bytes:
    """In the coordinates of the terrain's own map, or else round the world's origin."""
    import rasterio  # Slow to import.
    from rasterio.transform import Affine

    terrain, geo = chart.terrain, chart.terrain.geo
    west, _, _, north = terrain.bounds
    to_world = Affine.translation(west, north) * Affine.scale(terrain.cell[0], -terrain.cell[1])
    if geo.map is None:
        crs = f"+proj=aeqd +lat_0={geo.latitude} +lon_0={geo.longitude} +datum=WGS84 +units=m"
        to_map = Affine.rotation(math.degrees(geo.heading))
    else:
        crs, (east, up) = geo.map.crs, geo.map.metres
        to_map = Affine.translation(*geo.map.centre) * Affine.scale(1 / east, 1 / up)
    bands = np.stack([chart.speeds, classes_of(chart)]).astype(np.float32)[:, ::-1]
    layout = dict(zip(("count", "height", "width"), bands.shape, strict=True))
    with rasterio.MemoryFile() as file:
        with file.open(
            driver="GTiff",
            dtype="float32",
            crs=crs,
            transform=to_map * to_world,
            compress="deflate",
            **layout,
        ) as raster:
            raster.write(bands)
            legend = ", ".join(f"{code} {name}" for code, name in enumerate(CLASSES))
            raster.descriptions = ("speed made good (m/s); 0 is no go", f"class: {legend}")
        return bytes(file.read())
