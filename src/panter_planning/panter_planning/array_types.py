"""The types of the planner's arrays.

A position is the complex number x + iy, in metres, so a distance is `abs(b - a)`. A heading is a
complex number of length 1. Multiplying by it turns a vector from the vehicle's axes into the map's.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Positions = NDArray[np.complex128]
Headings = NDArray[np.complex128]
Floats: TypeAlias = "NDArray[np.floating[Any]]"
"""Numbers of either precision. Large maps use single precision, to save memory."""
