"""Checks that the routes that `panter mission` calls safe can be followed in Gazebo.

    ./run python benchmarks/safe_routes.py TERRAIN… [-- OPTIONS FOR BOTH COMMANDS]

It takes seeded pairs of points on each terrain in turn, until thirty routes are safe: all of twenty
trials arrive.
"""

import itertools
import json
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np

import panter

ROUTES, TRIALS, MAX_DISTANCE = 30, 20, 700.0


def run(*arguments: object) -> dict:
    """Runs a panter command, and returns its JSON result."""
    command = [sys.executable, "-m", "panter", *map(str, arguments), "--json"]
    finished = subprocess.run(command, capture_output=True, text=True, check=False)
    return json.loads(finished.stdout or "null") or {
        "answer": finished.stderr.strip(),
        "summary": {},
    }


def plan_and_follow(seed: int, file: str, options: list[str]) -> str:
    """Plans between two random points, and follows a safe route. Returns how that ended."""
    random = np.random.default_rng(seed)
    bounds = np.reshape(panter.load_terrain(file).bounds, (2, 2))
    start, goal = random.uniform(*(0.85 * bounds), (2, 2))
    goal = start + (goal - start) * min(1, MAX_DISTANCE / np.linalg.norm(goal - start))
    points = [f"{x:.0f},{y:.0f}" for x, y in (start, goal)]
    with tempfile.TemporaryDirectory() as folder:
        shared = ("--world", file, *options)
        mission_options = ("--from", points[0], "--to", points[1], "--trials", TRIALS, "--jobs", 1)
        planned = run("mission", *shared, *mission_options, "--out", f"{folder}/plan")
        outcome = "not safe" if planned["summary"].get("found") else "no route"
        if planned["summary"].get("success") == 1:
            followed = run(
                "follow",
                f"{folder}/plan/route.csv",
                *shared,
                "--engine",
                "gazebo",
                "--out",
                f"{folder}/run",
            )
            outcome = followed["rows"][0]["ending"]
    print(f"{seed} {file} {points}: {outcome}. {planned['answer']}", flush=True)
    return outcome


def main(arguments: list[str]) -> int:
    files = list(itertools.takewhile(lambda word: word != "--", arguments))
    options, outcomes, seeds = arguments[len(files) + 1 :], Counter(), itertools.count()
    with ThreadPoolExecutor(2) as threads:
        while missing := ROUTES - outcomes.total() + outcomes["not safe"] + outcomes["no route"]:
            batch = itertools.islice(seeds, missing)
            outcomes.update(
                threads.map(lambda n: plan_and_follow(n, files[n % len(files)], options), batch)
            )
    print(dict(outcomes))
    return int(outcomes["arrived"] < 28 or outcomes["rolled over"] > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
