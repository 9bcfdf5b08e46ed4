"""Tells whether windows can open, and whether Gazebo can render, before either is tried."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager

RENDERING_HELP = (
    "Rendering needs an X display with OpenGL. With no screen, run "
    "`sudo apt install xvfb libgl1-mesa-dri libglx-mesa0` and put `xvfb-run -a` before the command."
)
_GLX_RGBA = 4


def has_display() -> bool:
    """Returns whether DISPLAY names an X server that accepts a connection."""
    with _open_display() as display:
        return bool(display)


def can_render() -> bool:
    """Returns whether the X server has OpenGL too. Without it Gazebo aborts at the first camera."""
    with _open_display() as display:
        if not display:
            return False
        try:
            choose_visual = ctypes.CDLL("libGL.so.1").glXChooseVisual
        except OSError:
            return False
        choose_visual.restype = ctypes.c_void_p
        return bool(choose_visual(display, 0, (ctypes.c_int * 2)(_GLX_RGBA, 0)))


@contextmanager
def _open_display() -> Iterator[ctypes.c_void_p | None]:
    """Yields a connection to the X server, or a false value if there is none."""
    try:
        x11 = ctypes.CDLL("libX11.so.6")
    except OSError:
        yield None
        return
    x11.XOpenDisplay.restype = ctypes.c_void_p
    display = ctypes.c_void_p(x11.XOpenDisplay(None))
    try:
        yield display
    finally:
        if display:
            x11.XCloseDisplay(display)
