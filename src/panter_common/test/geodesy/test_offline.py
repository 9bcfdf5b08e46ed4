"""Converting coordinates needs no network."""

import os
import subprocess
import sys

import pytest


def test_no_datum_grid_is_downloaded_although_conda_allows_it():
    script = """if True:
        from panter_common.geodesy.map_frame import to_degrees
        transformer = to_degrees(26915)
        assert not transformer.is_network_enabled
        print(transformer.transform(500_000, 5_000_000)[0])
    """
    # The address is on this machine, so that a failing test downloads nothing.
    settings = {"PROJ_NETWORK": "ON", "PROJ_NETWORK_ENDPOINT": "http://127.0.0.1:1"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=os.environ | settings)
    # This is the central meridian of UTM zone 15.
    assert float(printed) == pytest.approx(-93, abs=1e-4)
