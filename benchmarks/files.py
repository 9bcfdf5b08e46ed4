"""Times the reading of an hour's log, beside pandas, and the refusal of each kind of bad file.

./run python benchmarks/files.py
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from panter_common.errors import InputError
from panter_common.tables.table import read_table
from panter_control.routes.route_file import read_route
from panter_description.components.tir import read_tir
from panter_description.vehicle_file.reader import load_vehicle
from panter_worlds.world import load_world

ROWS, COLUMNS = 360_000, 40
REFUSAL_SECONDS = 2.0


def read_every_column(path: Path) -> None:
    table = read_table(path)
    for column in table.columns:
        table.numbers(column)


def read_flat_route(path: Path) -> None:
    read_route(path, load_world("flat"))


def cpu_seconds(read: Callable[[Path], object], path: Path) -> float:
    start = time.process_time()
    read(path)
    return time.process_time() - start


def refusal_seconds(read: Callable[[Path], object], path: Path) -> float:
    start = time.process_time()
    try:
        read(path)
    except InputError:
        return time.process_time() - start
    raise SystemExit(f"{read.__name__} did not refuse the file.")


def main() -> int:
    values = np.random.default_rng(0).normal(0, 10, (ROWS // 100, COLUMNS))
    rows = "".join(",".join(f"{value:.9g}" for value in row) + "\n" for row in values)
    log = ",".join(f"signal_{index}" for index in range(COLUMNS)) + "\n" + rows * 100
    northward = "".join(f"{36.7 + index * 1e-5:.5f},-4.49\n" for index in range(99_000))
    alias_bomb = "a0: &a0 {k: 1}\n" + "".join(
        f"a{level}: &a{level} {{x: *a{level - 1}, y: *a{level - 1}}}\n" for level in range(1, 60)
    )
    refused = {
        "a log that is cut short": (read_table, log[:-100]),
        "too many lines": (read_table, "x,y\n" + ("1.2345678," * 30 + "\r\n") * 1_100_000),
        "too many columns": (read_table, "x," * 5000 + "\n" + ("1," * 5000 + "\n") * 500),
        "a route that is too long": (read_flat_route, "lat,lon\n" + northward),
        "too many GPX points": (
            read_flat_route,
            "<gpx>" + '<wpt lat="36.7" lon="-4.49"/>\n' * 150_000,
        ),
        "a YAML alias bomb": (load_vehicle, alias_bomb),
        "YAML nested too deep": (load_vehicle, "a: " + "[" * 100_000),
        "a tyre file with no tyre": (read_tir, "a\n" * 249_000),
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "file"
        path.write_text(log)
        ours, theirs = cpu_seconds(read_every_column, path), cpu_seconds(pd.read_csv, path)
        print(f"{ROWS} rows of {COLUMNS}: {ours:.1f} CPU s, {ours / theirs:.1f} times pandas")
        slowest = 0.0
        for name, (read, text) in refused.items():
            path.write_text(text)
            seconds = refusal_seconds(read, path)
            slowest = max(slowest, seconds)
            print(f"Refusing {name}: {seconds:.2f} CPU s")
    return int(slowest > REFUSAL_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
