"""Reads a vehicle's logs: recordings, tables and ROS 2 bags. See doc/calibration.md."""

from collections.abc import Sequence
from pathlib import Path

from panter.logs.bag_topics import TOPICS
from panter.logs.csv_log import read_csv_log
from panter.logs.log import Log
from panter.logs.signal_names import UNITS
from panter.logs.upgrade import upgrade_recording
from panter_common.errors import InputError, unknown_choice

__all__ = ["Log", "read_logs"]

_BAG_SUFFIXES = (".mcap", ".db3", ".zstd", ".zst")


def read_logs(
    paths: Sequence[Path], maps: Sequence[str] = (), only: Sequence[str] = ()
) -> list[Log]:
    """Returns the log in each file or folder.

    Each of `maps` is SIGNAL=COLUMN or /TOPIC=/TOPIC, and applies to the logs that have that column
    or topic. If `only` names some signals, a table's other columns are not read.
    """
    mapping = dict(map(_parse_map, maps))
    logs = [upgrade_recording(_read(path, mapping, only)) for path in paths]
    for name, title in mapping.items():
        if not any(name in log.mapped for log in logs):
            raise InputError(
                f'--map {name}={title}: there is no column or topic "{title}" in '
                f"{' or '.join(map(str, paths))}. Write it as the log does."
            )
    return logs


def _parse_map(text: str) -> tuple[str, str]:
    name, _, title = (part.strip() for part in text.partition("="))
    if not title:
        raise InputError(f'--map "{text}" is not SIGNAL=COLUMN. Write it like "speed=Vel (km/h)".')
    known = [f"/{topic}" for topic in TOPICS] if name.startswith("/") else ["time", *UNITS]
    if name not in known:
        kind = "topic" if name.startswith("/") else "signal"
        raise InputError(f"--map {text}: {unknown_choice(kind, name, known)}")
    return name.lstrip("/"), title


def _read(path: Path, mapping: dict[str, str], only: Sequence[str]) -> Log:
    suffix = path.suffix.lower()
    if not path.exists():
        raise InputError(f"{path}: no such log. Give a CSV file, a workbook or a ROS 2 bag.")
    if suffix == ".partial":
        raise InputError(
            f"{path} is a recording that was never finished. To use what it holds, give it a name "
            "that ends in .csv or .mcap. If it is a folder, run `mcap recover` on the file in it."
        )
    if suffix == ".bag" and path.is_file():
        raise InputError(f"{path} is a ROS 1 bag. Convert it with `rosbags-convert`.")
    if path.is_dir() or suffix in _BAG_SUFFIXES or path.name == "metadata.yaml":
        from panter.logs.bag_log import read_bag_log  # rosbags is slow to import.

        return read_bag_log(path.parent if suffix == ".yaml" else path, mapping)
    return read_csv_log(path, mapping, only)
