import subprocess
import sys

import numpy as np
import pytest
from elevation_files import EAST, NORTH, geotiff, plane
from PIL import Image
from trial_engine import ENGINE


def test_the_command_prints_the_size_heights_slopes_and_voids(panter_cli, tmp_path):
    heights = plane()
    heights[20, 10:13] = -32768
    done = panter_cli(
        "terrain", geotiff(tmp_path / "site.tif", heights), "--engine", ENGINE, "--out", "site"
    )
    assert done.status == 0
    lines = {" ".join(line.split()) for line in done.stdout.splitlines()}
    assert {"Size east (m) 120.0", "Size north (m) 80.0", "Lowest (m) 486.30"} <= lines
    assert {"Steepest slope (%) 22.4", "Voids filled (cells) 3"} <= lines
    assert "3 of 2400 cells are voids" in done.stderr
    report = (tmp_path / "site" / "report.html").read_text()
    assert "Relief" in report and "Where the vehicle can go" in report and "<image" in report


def test_the_world_folder_can_be_moved_and_needs_no_rasterio(panter_cli, tmp_path):
    source = geotiff(tmp_path / "site.tif", plane())
    centre = f"{EAST + 80:.1f};{NORTH - 20:.1f}".replace(".", ",")
    done = panter_cli(
        "terrain", source, "--centre", centre, "--size", "40,20", "--engine", ENGINE, "--out", "a"
    )
    assert done.status == 0
    source.unlink()
    moved = (tmp_path / "a").rename(tmp_path / "mi sitio ñ")
    script = (
        "import sys; sys.modules.update(dict.fromkeys(['rasterio', 'pyproj', 'trimesh']))\n"
        "from panter_worlds.world import load_world\n"
        "ground = load_world(sys.argv[1]).ground; print(*ground.size, ground.height(10, -5))"
    )
    read = subprocess.run([sys.executable, "-c", script, moved], capture_output=True, check=True)
    assert [*map(float, read.stdout.split())] == pytest.approx([40, 20, 500 + 0.1 * 30 + 0.2 * 15])


def test_the_share_that_can_be_driven_follows_the_surface(panter_cli, tmp_path):
    # The eastern quarter rises at 30 %: too steep for snow, and not for gravel.
    ramp = np.maximum(np.arange(201) - 150, 0).astype(np.uint8) * np.ones((9, 1), np.uint8)
    Image.fromarray(ramp).save(tmp_path / "a.png")
    picture = ("terrain", "a.png", "--extent", 200, "--heights", "0;76,5", "--json")
    for surface, share in (("gravel", 100), ("hard_snow", 75)):
        (row,) = panter_cli(*picture, "--surface", surface, "--engine", ENGINE).json["rows"]
        assert (row["climbable"], row["traversable"]) == pytest.approx((share, share), abs=0.5)


def test_with_an_empty_battery_it_approves_nothing(panter_cli, tmp_path):
    source = geotiff(tmp_path / "site.tif", plane())
    found = panter_cli("terrain", source, "--set", "battery.state_of_charge=0", "--json").json
    (row,) = found["rows"]
    assert (row["climb_limit"], row["climb_ending"], row["climbable"]) == (None, "out of charge", 0)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--size", "big"], '"big" is not a number'),
        (["--size", "-5"], "above zero"),
        (["--centre", "36,7,-4,5", "--size", "9"], "decimal commas"),
        (["--surfaces", "a.tif", "--surface-codes", "1=gravle"], 'Did you mean "gravel"'),
        (["--surfaces", "a.tif", "--surface-codes", "gravel"], "1=gravel"),
    ],
)
def test_a_bad_flag_is_refused_and_leaves_nothing(panter_cli, tmp_path, flags, message):
    geotiff(tmp_path / "a.tif", plane())
    done = panter_cli("terrain", "a.tif", *flags, "--out", "site")
    assert done.status == 2 and message in done.stderr
    assert not (tmp_path / "site").exists()
