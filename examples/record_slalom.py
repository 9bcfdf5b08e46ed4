"""Weave across rough ground, record the run to slalom.csv, and read it back with pandas."""

import math

import pandas as pd

import panter


def slalom(state: panter.State) -> panter.Velocity:
    return panter.Velocity(speed=3.0, yaw_rate=0.3 * math.cos(state.time))


with panter.Simulation(world="rough", record="slalom.csv") as sim:
    sim.run(slalom, seconds=15)

log = pd.read_csv("slalom.csv")
print(f"recorded {len(log)} rows")
print(f"turned at up to {log['yaw_rate'].abs().max():.2f} rad/s")
print(f"leaned by up to {math.degrees(log['roll'].abs().max()):.1f} degrees")
