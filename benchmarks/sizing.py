"""How long `panter size` takes for 100 candidates and a 20-minute cycle, on two cores.

./run python benchmarks/sizing.py

Every battery is large enough for the whole cycle, so that no run ends early.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

REQUIREMENTS = Path(__file__).parents[1] / "examples" / "sizing" / "requirements.yaml"
VARIED = (
    "motors.gear_ratio=9,11,12,13,14,15,16,17,18,20",
    "battery.capacity_kwh=4,5,6,7,8,9,10,12,15,20",
)
MAX_SECONDS = 120.0


def main() -> int:
    command = [sys.executable, "-m", "panter", "size", str(REQUIREMENTS), "--json", "--jobs", "2"]
    command += [f"--vary={values}" for values in VARIED]
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        output = subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout
        seconds = time.perf_counter() - start
    print(
        json.dumps(
            {"seconds": seconds, "limit": MAX_SECONDS, "answer": json.loads(output)["answer"]}
        )
    )
    return int(seconds > MAX_SECONDS)


if __name__ == "__main__":
    raise SystemExit(main())
