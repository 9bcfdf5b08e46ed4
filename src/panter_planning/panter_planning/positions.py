"""Positions and directions on the map, as complex numbers.

A position is x + iy, in metres, so a distance is `abs(b - a)`. A heading is a complex number of
length 1. Multiplying by a heading turns a vector from the vehicle's axes into the map's axes.
"""

import numpy as np
from numpy.typing import NDArray

Positions = NDArray[np.complex128]
Headings = NDArray[np.complex128]
