"""Reports show km/h, kWh and %, and an answer names the conditions that it holds for."""

import pytest

from panter import load_vehicle
from panter.reporting.circumstances import with_circumstances
from panter.reporting.formats import as_csv
from panter.reporting.plots import as_svg
from panter.reporting.result import Column, Plot, Result, Series


@pytest.mark.parametrize(
    "column, value, text",
    [
        (Column("a", "Speed", "m/s"), 10, "36.0 km/h"),
        (Column("a", "Energy", "J", ".0f"), 18_000, "0.005 kWh"),
        (Column("a", "Charge left", "", ".1%"), 0.834, "83.4 %"),
        (Column("a", "motors.top_speed", "m/s"), 10, "10 m/s"),
    ],
)
def test_a_table_converts_and_its_csv_does_not(column, value, text):
    assert column.quantity({"a": value}) == text
    assert as_csv(Result("", "", [column], [{"a": value}])).split() == ["a", str(value)]


def test_a_plot_converts_its_curve_with_its_label():
    svg = as_svg(Plot("", "Time (s)", "Speed (m/s)", [Series("", [0, 1], [0, 100])]), 0)
    assert "Speed (km/h)" in svg and ">350<" in svg


@pytest.mark.parametrize(
    "overrides, surface, added",
    [
        ({}, "ice", ""),
        ({"payload.mass": 90}, "dry_sand", " (a load of 90 kg; on dry sand)"),
        ({"motors.layout": "rear"}, "ice", " (motors.layout = rear)"),
    ],
)
def test_the_first_sentence_names_what_is_not_as_stock(overrides, surface, added):
    result = Result("", "On ice it takes 1.5 s. It slides.", [], [])
    answer = with_circumstances(result, load_vehicle(overrides=overrides), [surface]).answer
    assert answer == f"On ice it takes 1.5 s{added}. It slides."
