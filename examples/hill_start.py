"""Hold on a gravel slope with two people and a stretcher aboard, then drive off."""

import panter

vehicle = panter.load_vehicle(overrides={"payload.mass": 180})
with panter.Simulation(vehicle, world="slope:30", surface="gravel") as sim:
    held = sim.run(panter.Torque(wheels=0, brake=1), seconds=2)
    climbing = sim.run(panter.Velocity(speed=2.0), seconds=10)

print(f"held at {abs(held.speed):.3f} m/s")
print(f"climbs at {climbing.speed:.2f} m/s")
print(f"with {sum(climbing.wheel_torques) / 4:.0f} Nm per wheel")
print(f"for {climbing.energy / 3600:.1f} Wh")
