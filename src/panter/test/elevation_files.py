"""Elevation files for the tests, written by the libraries that users' programs use."""

import numpy as np
import rasterio
from rasterio.transform import Affine

# In UTM zone 30 north, at the University of Málaga.
EAST, NORTH = 366_900.0, 4_064_300.0


def plane(rows=40, columns=60, cell=2.0):
    """Returns heights that rise 10 % to the east and 20 % to the north, around 500 m."""
    x = cell * (np.arange(columns) - (columns - 1) / 2)
    y = cell * ((rows - 1) / 2 - np.arange(rows))
    return 500 + 0.1 * x + 0.2 * y[:, None]


def geotiff(path, values, cell=2.0, crs="EPSG:32630", corner=(EAST, NORTH), tags=None, **profile):
    """`corner` is the north-west one. `tags` are attributes of the dataset, such as its units."""
    bands = values if values.ndim == 3 else values[None]
    count, height, width = bands.shape
    north_up = Affine(cell, 0, corner[0], 0, -cell, corner[1])
    profile = {"transform": north_up, "dtype": values.dtype, **profile}
    with rasterio.open(path, "w", "GTiff", width, height, count, crs, **profile) as dataset:
        dataset.write(bands)
        for name, value in (tags or {}).items():
            setattr(dataset, name, value)
    return path


def ascii_grid_text(values, cell=2.0, nodata=-9999):
    rows, columns = values.shape
    header = {"ncols": columns, "nrows": rows, "xllcorner": EAST, "yllcorner": NORTH - rows * cell}
    header |= {"cellsize": cell, "NODATA_value": nodata}
    lines = [f"{key} {value}" for key, value in header.items()]
    return "\n".join(lines + [" ".join(f"{v:.3f}" for v in row) for row in values]) + "\n"
