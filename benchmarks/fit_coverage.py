"""Whether `panter fit`'s standard errors are honest: one coast-down under 20 seeds of noise.

./run python benchmarks/fit_coverage.py
"""

import json
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import panter
from panter import rigs
from panter.calibration.estimates import fit
from panter.calibration.parameters import parameters_of
from panter.calibration.problem import Problem
from panter.calibration.replay import replay_of
from panter.logs import Log, read_logs
from panter.workers import Workers

TRUTH = {"surfaces.dry_dirt.rolling_resistance": 0.045, "chassis.drag_area": 1.9}
NOISE = {"speed": 0.05, "wheel_speed_rear_left": 0.2, "imu_acceleration_x": 0.05}
SEEDS, LEAST_COVERED, MOST_RATIO = 20, 16, 2.0


def coast_down() -> Log:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "coast.csv")
        with panter.Simulation(panter.load_vehicle(overrides=TRUTH), record=path) as sim:
            rigs.set_motion(sim, 14)
            sim.run(panter.Torque(0), 15)
        return read_logs([path])[0]


def estimate(job: tuple[Log, int]) -> list[tuple[float | None, float | None]]:
    log, seed = job
    generator, signals = np.random.default_rng(seed), dict(log.signals)
    for name, noise in NOISE.items():
        signals[name] = replace(signals[name], values=generator.normal(signals[name].values, noise))
    start = {key: value * generator.choice((0.5, 1.5)) for key, value in TRUTH.items()}
    vehicle = panter.load_vehicle(overrides=start)
    replay = replay_of(replace(log, signals=signals), vehicle, signals=list(NOISE))
    found = fit(Problem(vehicle, [replay], parameters_of(",".join(TRUTH), vehicle, [])))
    return [(each.value, each.std_error) for each in found.estimates]


def main() -> int:
    log = coast_down()
    with Workers() as workers:
        found = np.array(workers.map(estimate, [(log, seed) for seed in range(SEEDS)]), float)
    rows = []
    for (key, truth), (values, errors) in zip(TRUTH.items(), found.transpose(1, 2, 0), strict=True):
        covered = int(np.sum(np.abs(values - truth) <= 2 * errors))
        ratio = float(errors.mean() / values.std(ddof=1))
        rows.append(
            {
                "parameter": key,
                "truth": truth,
                "mean": values.mean(),
                "within_two_errors": covered,
                "error_over_scatter": ratio,
                "passed": covered >= LEAST_COVERED and 1 / MOST_RATIO <= ratio <= MOST_RATIO,
            }
        )
    print(json.dumps({"seeds": SEEDS, "rows": rows}, indent=1))
    return int(not all(row["passed"] for row in rows))


if __name__ == "__main__":
    raise SystemExit(main())
