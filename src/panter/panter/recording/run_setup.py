"""Describes how a recorded run was set up, so that it can be replayed with no options."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from panter.recording.stored_vehicle import StoredVehicle
from panter_common import names
from panter_common.errors import newer_format, prefix_errors, unknown_choice
from panter_common.files.text import parse_number

FORMAT_VERSION = 2
RIGS = ("none", "stand")
SETUP_KEYS = ("format_version", "world", "surface", "step", "seed", "rig", "engine")
DIGEST_KEY, VEHICLE_KEY = "ground_digest", "vehicle"


@dataclass(frozen=True)
class RunSetup:
    """The settings of a run. A log from another program may give a world, a surface and a rig."""

    format_version: int | None = None
    world: str | None = None
    surface: str | None = None
    step: float | None = None
    seed: int | None = None
    rig: str | None = None
    engine: str | None = None
    ground_digest: str | None = None
    vehicle: StoredVehicle | None = field(default=None, repr=False)

    @property
    def is_recording(self) -> bool:
        return self.format_version is not None

    @classmethod
    def parse(cls, stored: Mapping[str, Any], path: Path) -> "RunSetup":
        """Returns the set-up from a log's stored values. `path` is named in any error."""
        texts = {key: str(stored.get(key) or "").strip() for key in (*SETUP_KEYS, DIGEST_KEY)}
        with prefix_errors(str(path)):
            version = int(parse_number(texts["format_version"] or "0"))
            if version > FORMAT_VERSION:
                raise ValueError(newer_format(version, FORMAT_VERSION))
            surface, rig = texts["surface"].lower().replace(" ", "_"), texts["rig"].lower()
            if rig and rig not in RIGS:
                raise ValueError(unknown_choice("rig", rig, RIGS))
            setup = cls(None, texts["world"] or None, surface or None, rig=rig or None)
            if not version:
                # In another program's log, a "step", a "seed" or a "vehicle" is something else.
                return setup
            step = texts["step"].replace(",", ".")
            return replace(
                setup,
                format_version=version,
                step=names.check_step(parse_number(step)) if step else None,
                seed=names.check_seed(int(parse_number(texts["seed"] or "0"))),
                engine=texts["engine"].lower() or None,
                ground_digest=texts[DIGEST_KEY].lower() or None,
                vehicle=stored.get(VEHICLE_KEY),
            )
