"""Panter's front wheel, rigid, in a bin of Chrono's SCM soil. `single_wheel.py` runs this.

It reads its cases as JSON, and writes a line of JSON for each.
"""

import json
import math
import sys

import pychrono as chrono
import pychrono.vehicle as vehicle

CELL, STEP, RIM_SPEED = 0.01, 0.002, 0.5
LENGTH, MEASURED = 1.6, 0.7


def run(case: dict) -> dict:
    radius, soil, slip = case["radius"], case["soil"], case["slip"]
    system = chrono.ChSystemSMC()
    system.Set_G_acc(chrono.ChVectorD(0, 0, -9.81))
    point, start = chrono.ChVectorD, chrono.ChVectorD(0, 0, radius)

    def body(mass: float) -> chrono.ChBody:
        made = chrono.ChBody()
        made.SetMass(mass)
        made.SetPos(start)
        system.Add(made)
        return made

    def join(link: chrono.ChLinkMate, child, parent, turn: chrono.ChQuaternionD, rate=None):
        link.Initialize(child, parent, chrono.ChFrameD(start, turn))
        if rate is not None:
            link.SetSpeedFunction(chrono.ChFunction_Const(rate))
        system.Add(link)
        return link

    ground, carriage, slider, wheel = (body(m) for m in (1, 1, case["load"] / 9.81 - 20, 20))
    ground.SetBodyFixed(True)
    shape = wheel.GetCollisionModel()
    shape.ClearModel()
    shape.AddCylinder(chrono.ChMaterialSurfaceSMC(), radius, radius, case["width"] / 2)
    shape.BuildModel()
    wheel.SetCollide(True)
    speed = RIM_SPEED * (1 - slip)
    join(chrono.ChLinkMotorLinearSpeed(), carriage, ground, chrono.QUNIT, speed)
    join(
        chrono.ChLinkMateGeneric(True, True, False, True, True, True),
        slider,
        carriage,
        chrono.QUNIT,
    )
    about_y = chrono.Q_from_AngX(-math.pi / 2)
    join(chrono.ChLinkMotorRotationSpeed(), wheel, slider, about_y, RIM_SPEED / radius)

    terrain = vehicle.SCMDeformableTerrain(system, False)
    terrain.SetSoilParameters(
        *(soil["kphi"], soil["kc"], soil["n"], soil["cohesion"]),
        *(math.degrees(soil["friction_angle"]), soil["shear_modulus"], 2e8, 3e4),
    )
    terrain.AddMovingPatch(wheel, point(0, 0, 0), point(2 * radius, 2 * radius, 2 * radius))
    terrain.Initialize(2 * (LENGTH + 1), 1, CELL)

    sums, count = [0.0, 0.0, 0.0], 0
    while wheel.GetPos().x < LENGTH:
        system.DoStepDynamics(STEP)
        if wheel.GetPos().x > LENGTH - MEASURED:
            load = terrain.GetContactForce(wheel)
            moment = load.moment + (load.point - wheel.GetPos()) % load.force
            found = (radius - wheel.GetPos().z, load.force.x, -moment.y)
            sums, count = [a + b for a, b in zip(sums, found, strict=True)], count + 1
    return dict(zip(("sinkage", "pull", "torque"), (each / count for each in sums), strict=True))


if __name__ == "__main__":
    for each in json.load(sys.stdin):
        print(json.dumps(run(each)), flush=True)
