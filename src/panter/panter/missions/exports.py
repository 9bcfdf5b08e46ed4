"""Writes a mission's files for other programs: its route, and its go/no-go map."""

import math
import xml.etree.ElementTree as ET

import numpy as np

from panter_control.routes.route import Route
from panter_planning.mobility.mobility_map import CLASSES, MobilityMap
from panter_worlds.ground.terrain import Terrain
from panter_worlds.world import World

ROUTE_CSV, ROUTE_GPX, MOBILITY = FILES = ("route.csv", "route.gpx", "mobility.tif")


def route_csv(route: Route) -> bytes:
    # Adding zero turns -0.0 into 0.0.
    rows = zip(route.points.tolist(), route.speed_limits.tolist(), strict=True)
    lines = [f"{point.real + 0:.3f},{point.imag + 0:.3f},{limit:.2f}\n" for point, limit in rows]
    return "".join(["x,y,speed_limit\n", *lines]).encode()


def route_gpx(route: Route, world: World, terrain: Terrain) -> bytes:
    gpx = ET.Element(
        "gpx", version="1.1", creator="Panter simulator", xmlns="http://www.topografix.com/GPX/1/1"
    )
    track = ET.SubElement(gpx, "trk")
    ET.SubElement(track, "name").text = "Panter mission"
    segment = ET.SubElement(track, "trkseg")
    heights = terrain.heights_at(route.points.real, route.points.imag)
    for position, height in zip(route.points.tolist(), heights.tolist(), strict=True):
        latitude, longitude = world.geo.to_geographic(position.real, position.imag, height)
        point = ET.SubElement(segment, "trkpt", lat=f"{latitude:.8f}", lon=f"{longitude:.8f}")
        ET.SubElement(point, "ele").text = f"{world.geo.elevation + height:.2f}"
    ET.indent(gpx)
    return bytes(ET.tostring(gpx, encoding="utf-8", xml_declaration=True))


def mobility_tif(mobility_map: MobilityMap) -> bytes:
    """Returns a GeoTIFF of the speed made good and the class of each cell.

    It is in the terrain's own coordinate system, or else in one centred on the world's origin.
    """
    import rasterio  # It is slow to import.
    from rasterio.transform import Affine

    terrain, geo = mobility_map.terrain, mobility_map.terrain.geo
    west, _, _, north = terrain.bounds
    to_world = Affine.translation(west, north) * Affine.scale(terrain.cell[0], -terrain.cell[1])
    if geo.map is None:
        crs = f"+proj=aeqd +lat_0={geo.latitude} +lon_0={geo.longitude} +datum=WGS84 +units=m"
        to_map = Affine.rotation(math.degrees(geo.heading))
    else:
        crs, (east, up) = geo.map.crs, geo.map.metres
        to_map = Affine.translation(*geo.map.centre) * Affine.scale(1 / east, 1 / up)
    bands = np.stack([mobility_map.speeds, mobility_map.classes]).astype(np.float32)[:, ::-1]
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
