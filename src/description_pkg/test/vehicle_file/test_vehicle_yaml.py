"""The forms in which a vehicle file may be saved, and its limits."""

import contextlib
import math
import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st
from saved_forms import damaged, hundredths, number_styles, savings, seeded

from panter_common.errors import InputError, PanterWarning
from panter_description.vehicle_file import entries
from panter_description.vehicle_file.reader import load_vehicle

KEYS = {
    "payload.mass": hundredths(0, 1500),
    "payload.position": st.tuples(hundredths(0.3, 1.5), hundredths(-0.3, 0.3), hundredths(0.5, 1)),
    "suspension.front.spring_rate": hundredths(30_000, 60_000),
    "suspension.rear.bump_damping": hundredths(1000, 3000),
    "driveline.viscous_friction": hundredths(0, 2),
    "surfaces.gravel.rolling_resistance": hundredths(0, 0.2),
    "motors.traction_control": st.booleans(),
    "tyres.model": st.sampled_from(["hsri", "linear"]),
}


@st.composite
def vehicle_files(draw):
    """Draws the lines of a vehicle file, and its values."""
    values = draw(st.fixed_dictionaries({}, optional=KEYS).filter(len))
    style, mark = draw(number_styles), draw(st.sampled_from(".,"))
    indent = draw(st.sampled_from(["", "  ", "    ", "\t", "\xa0\xa0"]))
    quote = draw(st.sampled_from(["", '"', "'"]))

    def written(value):
        if isinstance(value, bool):
            return draw(st.sampled_from(["true", "Yes", "ON"] if value else ["False", "no", "off"]))
        if isinstance(value, str):
            return quote + draw(st.sampled_from([value, value.upper()])) + quote
        if isinstance(value, tuple):
            between = ", " if quote else draw(st.sampled_from([", ", "; "]))
            return f"[{between.join(map(written, value))}]"
        return quote + style.format(value).replace(".", mark) + quote

    lines = draw(st.sampled_from([[], ["---"], ["# Vehículo nº 2", "format_version: 1"]])).copy()
    opened = []
    for key, value in sorted(values.items()):
        *sections, name = key.split(".") if indent else [key]
        for depth, section in enumerate(sections):
            if opened[: depth + 1] != sections[: depth + 1]:
                lines.append(f"{indent * depth}{section}:")
        opened = sections
        form = draw(st.sampled_from(["{}", "{}  # medido, 1,5", "{{value: {}, source: measured}}"]))
        lines.append(f"{indent * len(sections)}{name}: {form.format(written(value))}")
        lines += draw(st.sampled_from([[], [""], ["\t"], ["# ¿seguro?"]]))
    return lines, values


@pytest.fixture
def vehicle_of(tmp_path):
    def load(text):
        (tmp_path / "v.yaml").write_text(text, encoding="utf-8")
        return load_vehicle(tmp_path / "v.yaml")

    return load


@seeded
@given(vehicle_files(), savings)
def test_a_vehicle_file_gives_the_same_values_however_it_is_saved(tmp_path, written, saving):
    lines, values = written
    parameters = load_vehicle(saving.write(tmp_path, "vehículo 2.yaml", lines)).parameters
    stock = {key: parameter.value for key, parameter in load_vehicle().parameters.items()}
    assert {key: parameter.value for key, parameter in parameters.items()} == stock | values


@seeded
@given(vehicle_files(), savings, st.data())
def test_a_damaged_vehicle_file_gives_a_vehicle_or_is_refused(tmp_path, written, saving, data):
    path = saving.write(tmp_path, "v.yaml", written[0])
    path.write_bytes(data.draw(damaged(path.read_bytes())))
    with contextlib.suppress(InputError), warnings.catch_warnings():
        warnings.simplefilter("ignore", PanterWarning)
        assert math.isfinite(sum(load_vehicle(path).static_loads))


@pytest.mark.parametrize(
    "text",
    [
        "payload:\n\tmass: 1e3\n  position: [0.3, 0, 0.9]\n",
        "```yaml\npayload: {mass: 1000,0, position: [0.3,0,0.9]}\n```\n",
        "payload:\n  <<: {mass: 5}\n  mass: 01000\n",
        "%YAML 1.2\n---\npayload.mass: !!float 1_000\n",
        "brakes: {front: &n 900, rear: &n 1000}\npayload.mass: *n\n",
        "brakes.front: &tamaño.1 1000\npayload.mass: *tamaño.1\n",
    ],
    ids=["tab and spaces", "code fence", "merge and leading zero", "tag", "anchor twice", "anchor"],
)
def test_other_forms_give_the_same_value(vehicle_of, text):
    assert vehicle_of(text).payload.mass == 1000


def test_an_alias_gives_two_sections_one_value(vehicle_of):
    vehicle = vehicle_of("suspension:\n  front: &both {anti_roll: 9000}\n  rear: *both\n")
    assert vehicle.suspension.front.anti_roll == vehicle.suspension.rear.anti_roll == 9000


@pytest.mark.parametrize("text", ["", "\n", " \r\n\t", "\ufeff"])
def test_an_empty_file_is_refused(vehicle_of, text):
    with pytest.raises(InputError, match="is empty"):
        vehicle_of(text)


def test_a_file_whose_keys_are_all_commented_out_is_the_stock_vehicle(vehicle_of):
    with pytest.warns(PanterWarning, match="no keys"):
        assert vehicle_of("# payload.mass: 200\n") == load_vehicle()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("payload:\n  mass: 1\n  mass: 2\n", r':3: found duplicate key "mass"'),
        ("payload.mass: 1\npayload:\n  mass: 2\n", r":3: duplicate key"),
        ("payload:\n  mass: 1\n\npayload:\n  mass: 1\n", r':4: found duplicate key "payload"'),
        ("\npayload:\n  mas: 1\n", r':3: unknown key "payload.mas". Did you mean "payload.mass"'),
        ("paylod: {}\n", r':1: unknown key "paylod"'),
        ("payload.mass: 1,500\n", r':1: .*"1,500" could be 1500 or 1.500'),
        ("payload.mass: 150 kg\n", r":1: .*not a number"),
        ("payload.position: [0,3,0,0,9]\n", r":1: .*three numbers"),
        ("payload.position: [0.3, 0\npayload.mass: 1\n\n", r":1: .*close each bracket"),
        ("payload:\n  mass: 1\x07\n", r":2: a control character"),
        ("payload.mass: 1\n---\npayload.mass: 2\n", r":3: a second document"),
        ("payload.mass: !!python/name:os.getcwd\n", r":1: .*not a number"),
    ],
)
def test_a_mistake_is_refused_with_its_line(vehicle_of, text, message):
    with pytest.raises(InputError, match=message):
        vehicle_of(text)


def alias_bomb(first, level):
    """Returns nine levels of YAML, each of which has nine aliases of the level before it."""
    levels = (
        f"a{depth}: &a{depth} " + level([f"*a{depth - 1}"] * 9) + "\n" for depth in range(1, 10)
    )
    return f"a0: &a0 {first}\n" + "".join(levels)


def as_mapping(aliases):
    return "{" + ", ".join(f"k{index}: {alias}" for index, alias in enumerate(aliases)) + "}"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (alias_bomb("[x, x]", lambda aliases: f"[{', '.join(aliases)}]"), "aliases"),
        (alias_bomb("{k: 1}", as_mapping), "aliases"),
        (alias_bomb("{}", lambda aliases: f"{{<<: [{', '.join(aliases)}]}}"), 'unknown key "a0"'),
        ("a: &a {b: *a}\n", "aliases"),
        ("a: &a {<<: *a}\n", "aliases"),
        ("a: " + "[" * 100_000, "nested more than 8 deep"),
        ("? " + "k" * 1000 + "\n: 1\n", "at most 200 characters"),
        ("".join(f"k{index}: 1\n" for index in range(5001)), "more than 5000 keys"),
        ("#" * (entries.MAX_BYTES + 1), "larger than the limit of 0.2 MB"),
    ],
    ids=["lists", "maps", "merges", "loop", "merge loop", "nesting", "key", "keys", "size"],
)
def test_an_alias_bomb_or_a_file_past_a_limit_is_refused(vehicle_of, text, message):
    with pytest.raises(InputError, match=message):
        vehicle_of(text)


@pytest.mark.parametrize("name", [r"C:\tyres\new.tir", r"C:\Users\ana\a.tir", r"..\tyres\a.tir"])
def test_a_windows_path_between_double_quotes_is_explained(tmp_path, name):
    (tmp_path / "a.yaml").write_text(f'payload.mass: 5\ntyres.file: "{name}"\n')
    with pytest.raises(InputError, match=r"a\.yaml:2: between double quotes.* single quotes") as e:
        load_vehicle(tmp_path / "a.yaml")
    assert name in str(e.value)
