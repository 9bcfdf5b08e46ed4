"""Draws commands with an option or a vehicle key, and shows that each acts or is refused.

The commands, their options and the keys are the real ones, so a new one is drawn with no change
here. PANTER_DRAWS sets how many are drawn.

A key may happen not to matter to one command, as the brakes do not to `accelerate`. So a key is
also tried in a rough drive, on the ground and in the driving modes that the command really used.
"""

import functools
import math
import os
import random
from dataclasses import dataclass, field
from pathlib import Path

import click
import numpy as np
import pytest
from elevation_files import EAST, NORTH, geotiff, plane

from panter import InputError, Simulation, Torque, Velocity, load_vehicle, rigs
from panter.calibration import simulated
from panter.cli.app import app
from panter.cycles.speed_trace import SpeedTrace
from panter.manoeuvres import judge
from panter.simulation.script import TRACE, VELOCITY, play
from panter_description.vehicle_file.reader import vehicle_keys

pytestmark = pytest.mark.filterwarnings("ignore::panter.PanterWarning")

DRAWS = int(os.environ.get("PANTER_DRAWS", "12"))
ONLY = os.environ.get("PANTER_COMMANDS", "").split()
# These need a terminal or a display, or take no options. Their own tests cover them.
NOT_DRAWN = ("drive", "can", "replay", "doctor")
# These say where and how fast the result is made, and must not change it.
NOT_INPUTS = ("--out", "--json", "--jobs", "--scheduler", "--help")
# The arguments that a command needs, or that make it quick. Any other command runs with none.
ARGUMENTS = {
    "brake": "--speed 4",
    "climb": "--grades 20",
    "compare": "log.csv",
    "cycle": "log.csv",
    "drawbar": "--slips 0.2",
    "fit": "log.csv --parameters payload.mass",
    "follow": "route.csv",
    "mission": "--from 0,0 --to 12,0 --trials 2",
    "new-vehicle": "new.yaml --mass 600 --wheelbase 2 --track 1.3 --wheel-radius 0.3 --top-speed 9",
    "range": "--speeds 12",
    "reach": "--from 0,0",
    "ride": "--speeds 8",
    "run-up": "--grades 30",
    "size": "needs.yaml",
    "sweep": "brake --speed 4 --vary brakes.rear=700",
    "terrain": "site.tif",
    "verify": "--only steering",
}
# An option with no choices and no number for its value needs an entry here, by flag or by metavar.
VALUES = {
    "WORLD": ("slope:5", "rough", "split:gravel,wet_dirt"),
    "A,B": ("3,9",),
    "KG": ("200",),
    "--wait": ("600",),
    "--reserve": ("0.8999",),
    "--layer": ("no_go=fence.geojson",),
    "--parts": ("parts.yaml",),
    "--surface": ("gravel", "clay"),
    "--vehicle": ("laden.yaml",),
    "--record": ("run.csv",),
    "--route": ("route.csv",),
    "--validate": ("other.csv",),
    "--only": ("weight",),
    "--vary": ("payload.mass=50,90", "seed=1,2", "surface=gravel,ice", "tyres.tread_depth=0,0.1"),
    "--uncertain": ("payload.mass=0..200", "motors.peak_power=20000..30000"),
    "--parameters": ("chassis.drag_area", "chassis.seat"),
    "--map": ("speed=other", "voltage=other"),
    "--signals": ("speed",),
    "--driven-by": ("speed",),
    "--step": ("0.0025",),
    "--centre": (f"{EAST + 30},{NORTH - 30}",),
    "--size": ("40", "900"),
    "--cell": ("0.5", "4"),
    "--extent": ("50",),
    "--heights": ("0,9",),
    "--crs": ("EPSG:25829",),
    "--height-unit": ("ft",),
    "--surfaces": ("codes.tif",),
    "--surface-codes": ("1=ice",),
    "--z": ("-1", "0.2"),
    "--command-timeout": ("0.1",),
}
# What is drawn is tried in one of these situations, if the command has its option.
SITUATIONS = (
    "",
    "--surface sandy_loam",
    "--world split:gravel,wet_dirt",
    "--vehicle other.yaml",
)
FILES = {
    "log.csv": "time,command_torque,speed,yaw_rate,other\n"
    + "".join(f"{t / 4},200,{t / 2},0,{t / 3}\n" for t in range(9)),
    "other.csv": "time,command_torque,speed\n0,100,0\n0.5,100,0.4\n1,100,0.8\n",
    "route.csv": "x,y\n0,0\n12,0\n",
    "needs.yaml": "requirements: [{climb: 10, speed: 2, seconds: 10}]",
    "parts.yaml": "motor: [{name: small, motors.mass: 11}]",
    # This fence stands 6 m east of the origin of the generated worlds.
    "fence.geojson": '{"type": "LineString",'
    '"coordinates": [[-4.48993, 36.71499], [-4.48993, 36.71501]]}',
    "laden.yaml": "chassis.mass: 800",
    "other.yaml": "{payload.mass: 80, motors.rating: peak, tyres.model: hsri, "
    "suspension.rear.linkage: vertical}",
}
REFUSED, STOPPED, IN_GAZEBO = 2, 98, 99


@dataclass
class Outcome:
    status: int = 0
    message: str = ""
    result: object = None
    simulations: list = field(default_factory=list)
    modes: set = field(default_factory=set)


@pytest.fixture
def run(panter_cli, monkeypatch):
    """Runs a command, and notes what it simulates. With `stop` it ends at its first simulation."""
    for name, text in FILES.items():
        Path(name).write_text(text)
    geotiff(Path("site.tif"), plane())
    geotiff(Path("codes.tif"), np.ones((40, 60), np.uint8))
    monkeypatch.setattr("panter.reporting.html_report.as_html", lambda *_: "")
    current = []

    def spy(owner, name, note):
        original = getattr(owner, name)

        def recording_call(*arguments, **named):
            if current:
                note(*current, *arguments)
            return original(*arguments, **named)

        monkeypatch.setattr(owner, name, recording_call)

    def note_start(outcome, stop, sim, world, *_):
        outcome.simulations.append((sim.vehicle, tuple(world.surfaces(sim.surface))))
        if stop or sim.engine == "gazebo":
            raise SystemExit(STOPPED if stop else IN_GAZEBO)

    def note_command(outcome, _, sim, command, periods):
        outcome.modes |= {VELOCITY} if isinstance(command, Velocity) else set()

    def note_script(outcome, _, sim, script, *rest):
        outcome.modes |= set(script["kind"]) & {VELOCITY, TRACE}

    spy(Simulation, "_begin", note_start)
    spy(Simulation, "_drive", note_command)
    spy(judge, "follow", lambda outcome, *_: outcome.modes.add(VELOCITY))
    spy(judge, "play", note_script)
    spy(simulated, "play", note_script)

    @functools.cache
    def run(line, stop=False):
        outcome = Outcome()
        current[:] = outcome, stop
        done = panter_cli(*line.split(), "--json")
        current.clear()
        outcome.status, outcome.message = done.status, done.stderr
        made = [path for path in (Path("run.csv"), Path("new.yaml")) if path.exists()]
        if done.stdout:  # The answer is left out, since it could change by repeating the option.
            outcome.result = done.json["rows"], done.json["summary"], [p.read_text() for p in made]
            folder = Path(done.stderr.rpartition("Report: ")[2].strip()).parent
            outcome.result += ([path.read_bytes() for path in sorted(folder.glob("*.tif"))],)
        for path in made:
            path.unlink()
        return outcome

    return run


def flags_of(name):
    """Returns the real options of a command, by their flags."""
    command = app
    for word in [name, *["brake"] * (name == "sweep")]:
        command = command.resolve_command(
            command.make_context(word, [word], None, resilient_parsing=True), [word]
        )[1]
    return {item.opts[0]: item for item in command.params if isinstance(item, click.Option)}


def values_of(flag, option):
    if option.is_flag:
        return ("",)
    if isinstance(option.type, click.Choice):
        return [item for item in option.type.choices if item not in ("fast", option.default)]
    if option.metavar in ("N", "NUMBER", "SECONDS", "METRES", "A,B,…") and flag not in VALUES:
        return ("3",) if option.metavar == "N" else ("0.5", "1.5", "7")
    return VALUES.get(flag) or VALUES[option.metavar]


def other_values(key, vehicle):
    """Returns values of a key that differ from the vehicle's, with the largest changes first."""
    value, accepted = vehicle.parameters[key].value, vehicle_keys(vehicle)[key]
    if accepted.choices:
        return [item for item in accepted.choices if item not in (value, "contact", "auto")]
    if isinstance(value, tuple):
        return [str([round(item * 0.97 + 0.004, 4) for item in value]).replace(" ", "")]
    if key == "motors.rated_voltage":  # It limits nothing while the battery has more.
        return [2 * value]
    if value is None:
        return []
    return [type(value)(value * factor or 0.02) for factor in (0.3, 0.8, 1.2, 0.97)]


@functools.lru_cache(maxsize=64)
def rough_drive(vehicle, parameters, surface, modes):
    """Returns the states in a drive that uses the whole model: its limits, heat and crashes too."""
    torque, top_speed = vehicle.max_wheel_torque, vehicle.motors.top_speed
    with Simulation(vehicle, surface=surface, engine="fast", step=0.0025) as sim:
        rigs.set_motion(sim, 0.95 * top_speed)
        commands = [Torque(torque), Torque(-torque), Torque(0, 0.3, brake=0.2), Torque(0, brake=1)]
        states = [sim.run(command, 0.2) for command in commands]
        rigs.set_motion(sim, 8)
        if VELOCITY in modes:
            states += [sim.run(Velocity(speed, 0.4), 0.3) for speed in (9, 2)]
        if TRACE in modes:
            play(sim, SpeedTrace.steady("slower", 2, 1).script(0, 30))
        rigs.set_motor_temperatures(sim, [135] * 4)
        states.append(sim.run(Torque(torque), 0.3))
        for height, roll in ((1.0, 0), (1.2, math.pi / 2), (1.5, math.pi / 2)):
            rigs.lift(sim, height, roll)
            states.append(sim.run(Torque(0), 0.7))
    return [(s.position, s.wheel_speeds, s.energy, s.voltage, s.motor_temperatures) for s in states]


def acts_in_the_model(before, after, base):
    surfaces = {name for _, names in base.simulations for name in names}
    return any(
        len(
            {
                repr(rough_drive(v, repr(v.surfaces), name, frozenset(base.modes)))
                for v in (before, after)
            }
        )
        > 1
        for name in sorted(surfaces)
    )


def check_option(run, line, flag, value):
    changed = run(f"{line} {flag} {value}")
    if changed.status == REFUSED:
        assert "error: " in changed.message
    elif changed.status != IN_GAZEBO:
        assert changed.result != run(line).result, "it does nothing"
    return "refused" if changed.status == REFUSED else "changed the result"


def check_key(run, line, key):
    file = "other.yaml" if "other.yaml" in line else None
    vehicle, base = load_vehicle(file), run(line)
    for value in other_values(key, vehicle):
        try:
            other = load_vehicle(file, {key: value})
        except InputError:
            continue
        setting = f"{line} --set {key}={value}"
        begun = run(setting, stop=True)
        if "would do nothing" in begun.message:
            # Verify refuses keys that would act, because it puts its own values in their place.
            is_idle = line.startswith("verify") or not acts_in_the_model(vehicle, other, base)
            assert is_idle, f"{value} is refused, but the model uses it"
            return "refused"
        if begun.status == REFUSED:
            continue
        if begun.simulations and acts_in_the_model(
            base.simulations[0][0], begun.simulations[0][0], base
        ):
            return "used by the model"
        assert run(setting).result != base.result, f"{value} does nothing"
        return "changed the result"
    return "no other value"


def commands():
    return [name for name in ONLY or app.commands if name not in NOT_DRAWN]


def test_every_option_of_every_command_can_be_drawn():
    for name in commands():
        for flag, option in flags_of(name).items():
            assert flag in (*NOT_INPUTS, "--set") or values_of(flag, option)


def test_any_option_or_key_acts_or_is_refused(run):
    draw, keys = random.Random(0), list(load_vehicle().parameters)
    faults, verdicts = [], []
    while len(verdicts) + len(faults) < DRAWS:
        name = draw.choice(commands())
        flags = flags_of(name)
        situation = draw.choice([s for s in SITUATIONS if not s or s.split()[0] in flags])
        line = f"{name} {ARGUMENTS.get(name, '')} {situation}" + " --engine fast" * (
            "--engine" in flags
        )
        assert run(line).status != REFUSED, run(line).message
        inputs = [flag for flag in flags if flag not in (*NOT_INPUTS, "--set")]
        flag = draw.choice(inputs)
        value = draw.choice(values_of(flag, flags[flag]))
        checks = {key: functools.partial(check_key, run, line, key) for key in draw.sample(keys, 3)}
        if f"{flag} {value} " not in f"{line} ":
            checks[f"{flag} {value}"] = functools.partial(check_option, run, line, flag, value)
        for what, check in checks.items():
            try:
                verdicts.append(check())
            except AssertionError as error:
                faults.append(f"panter {line}, with {what}: {str(error).splitlines()[0]}")
    print({verdict: verdicts.count(verdict) for verdict in set(verdicts)})
    assert not faults, "\n".join(faults)
