"""Panter, a 4x4 electric rescue vehicle, in Gazebo or a fast engine. See doc/python.md."""

import lazy_loader

# Each is imported when first used, so that `panter --help` waits for neither Gazebo nor NumPy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
# `from panter import *` must not hide python-can, whose name is also `can`.
__all__.remove("can")
