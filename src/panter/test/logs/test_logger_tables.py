"""Logs as loggers and spreadsheets write them."""

import datetime
import os
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from panter import InputError
from panter.logs import read_logs
from panter_common.errors import PanterWarning
from panter_common.tables.workbook import MAX_UNPACKED

pytestmark = pytest.mark.filterwarnings("error::panter_common.errors.PanterWarning")


@pytest.fixture
def signal_of(tmp_path):
    def read(header, firsts, seconds=None):
        rows = zip(firsts, seconds or [1] * len(firsts), strict=True)
        text = header + "\n" + "".join(f"{first};{second}\n" for first, second in rows)
        (tmp_path / "log.csv").write_text(text, encoding="utf-8")
        (signal,) = read_logs([tmp_path / "log.csv"])[0].signals.values()
        return signal

    return read


def clock_texts(start, form, count=130):
    """Returns a clock's readings at every half second."""
    first = datetime.datetime.fromisoformat(start)
    return [(first + datetime.timedelta(seconds=n / 2)).strftime(form) for n in range(count)]


@pytest.mark.parametrize("start", ["2025-03-04T09:59:55", "2025-02-28T23:59:30"])
@pytest.mark.parametrize(
    ("title", "form"),
    [
        ("time (hhmmss)", "%H%M%S.%f"),
        ("time_hhmmss", "%H%M%S,%f"),
        ("time (hh:mm:ss.sss)", "%H:%M:%S.%f"),
        ("time", "%M:%S.%f"),
        ("time", "%Y%m%d%H%M%S.%f"),
        ("time", "%Y%m%dT%H%M%S.%fZ"),
        ("time", "%-d %b %Y %H:%M:%S.%f"),
        ("time", "%B %-d, %Y at %I:%M:%S.%f %p"),
        ("time", "%d-%b-%y %H:%M:%S.%f"),
        ("time", "%a %b %e %H:%M:%S.%f CET %Y"),
        ("time", "%a, %d %b %Y %H:%M:%S.%f +0100"),
        ("time", "%b %d %H:%M:%S.%f"),
    ],
)
def test_a_clock_counts_on_over_the_minute_and_over_midnight(signal_of, title, form, start):
    cells = clock_texts(start.replace("2025-02-28", "2024-02-29"), form)
    assert signal_of(f"{title};speed", cells).times == pytest.approx(np.arange(130) / 2)


@pytest.mark.parametrize("start", ["2025-03-04T10:15:55", "2025-03-04T23:59:30"])
@pytest.mark.parametrize("title", ["time", "UTC", "Time (UTC)"])
def test_hhmmss_with_no_unit_is_recognised_by_its_jumps(signal_of, title, start):
    with pytest.warns(PanterWarning, match="read as a clock's hhmmss"):
        signal = signal_of(f"{title};speed", clock_texts(start, "%H%M%S.%f"))
    assert signal.times == pytest.approx(np.arange(130) / 2)


@pytest.mark.parametrize(
    ("title", "cells", "times"),
    [
        ("time", [0, 100, 200, 300], [0, 100, 200, 300]),
        ("time", [1000, 1050, 1100, 1150], [0, 50, 100, 150]),
        ("time", [0, 1, 2, 3, 120, 121], [0, 1, 2, 3, 120, 121]),
        ("time (s)", [101558, 101559, 101600], [0, 1, 42]),
        ("time (mm:ss)", ["00:58", "00:59", "01:00", "75:00"], [0, 1, 2, 4442]),
        ("time (hh:mm)", ["23:59", "00:00", "01:00"], [0, 60, 3660]),
        ("time", ["10:00:00:250", "10:00:01:000"], [0, 0.75]),
        ("hora", ["31 de enero de 2025 11:59:59 p. m.", "1-feb-25 12:00:01 a. m."], [0, 2]),
        ("time", ["26 Oct 2025 02:59:59 CEST", "26 OCT 2025 02:00:00 CET"], [0, 1]),
    ],
)
def test_other_times(signal_of, title, cells, times):
    assert signal_of(f"{title};speed", cells).times == pytest.approx(times)


@pytest.mark.parametrize(
    ("title", "cells", "message"),
    [
        ("time", ["00:58", "00:59", "01:00"], ":2: .*minutes and seconds, or hours and minutes"),
        ("time", [101540, 101541, 101542, 101610], ":5: .* is 68 s, or 28 s on a clock"),
        ("time (hhmmss)", [101559, 101560], ":3: .*101560 is no time as hhmmss"),
        ("time", ["4 Mxr 2025 10:00:00"] * 2, ':2: .*"4 Mxr 2025" is not a date'),
    ],
)
def test_an_ambiguous_time_is_refused(signal_of, title, cells, message):
    with pytest.raises(InputError, match=message):
        signal_of(f"{title};speed", cells)


@pytest.mark.parametrize(
    ("title", "value"),
    [
        ("energy (mJ)", 2e-3),
        ("energy (MJ)", 2e6),
        ("energy_mJ", 2e-3),
        ("Energy [mWh]", 7.2),
        ("energy (MW·h)", 7.2e9),
        ("ENERGY (KWH)", 7.2e6),
        ("power (mW)", 2e-3),
        ("wheel torque (mN·m)", 2e-3),
        ("heater (mW)", 2e-3),
        ("lateral velocity (m/s)", 2),
        ("delay (ms)", 2e-3),
        ("hitch (kN)", 2000),
        ("throttle [%)", 0.02),
        ("Velocity [km/h]]]", 2 / 3.6),
    ],
)
def test_a_unit_is_read_as_it_is_written(signal_of, title, value):
    assert signal_of(f"time;{title}", [0, 1], [2, 2]).values == pytest.approx([value] * 2)


@pytest.mark.parametrize("title", ["energy (mj)", "energy_mwh", "ENERGY (MWH)", "power (mw)"])
def test_a_prefix_that_has_lost_its_case_is_refused(signal_of, title):
    with pytest.raises(InputError, match=r"could be m\w+ or M\w+\. Write it in the right letter"):
        signal_of(f"time;{title}", [0, 1])


@pytest.mark.parametrize(
    ("title", "cells"),
    [("SoC [%]", [90, 0.5]), ("soc", ["90%", "0,5 %"]), ("soc", [0.9, 0.005])],
)
def test_a_fraction_is_from_zero_to_one(signal_of, title, cells):
    assert signal_of(f"time;{title}", [0, 1], cells).values == pytest.approx([0.9, 0.005])


def test_a_fraction_above_one_is_in_percent(signal_of):
    with pytest.warns(PanterWarning, match="reaches 90, so it is taken to be in percent"):
        assert list(signal_of("time;state_of_charge", [0, 1], [90, 89]).values) == [0.9, 0.89]
    with pytest.raises(InputError, match=r"reaches 900\. Give it from 0 to 1, or in percent"):
        signal_of("time;state_of_charge", [0, 1], [900, 890])


def workbook(path, *sheets):
    book = openpyxl.Workbook()
    book.active.append(["Date", datetime.date(2025, 3, 4)])
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        for cell in sheet["C"]:
            cell.number_format = "0%"
    book.save(path)
    return path


@pytest.mark.parametrize(
    "times",
    [
        [0, 0.25],
        [datetime.time(23, 59, 59, 750_000), datetime.time(0)],
        [datetime.datetime(2025, 3, 4, 23, 59, 59, 750_000), datetime.datetime(2025, 3, 5)],
        [datetime.timedelta(hours=25), datetime.timedelta(hours=25, seconds=0.25)],
    ],
)
def test_a_workbook_keeps_its_times_and_percentages(tmp_path, times):
    header = ["Time", "Speed (km/h)", "SoC (%)"]
    rows = [["Run 1"], [], header, [times[0], 36, 0.9], [], [times[1], 1.008, 0.89]]
    (log,) = read_logs([workbook(tmp_path / "log.xlsx", rows)])

    assert log.signals["speed"].times == pytest.approx([0, 0.25], abs=1e-6)
    assert log.signals["speed"].values == pytest.approx([10, 0.28])
    assert log.signals["state_of_charge"].values == pytest.approx([0.9, 0.89])


def test_a_workbook_that_is_ambiguous_damaged_or_too_large_is_refused(tmp_path):
    rows, path = [["time", "speed"], [0, 1], [1, 1]], tmp_path / "log.xlsx"
    with pytest.raises(InputError, match='"Sheet1" and "Sheet2" could each be the table'):
        read_logs([workbook(path, rows, rows)])
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(InputError, match=r"log\.xlsx: it is cut short or damaged"):
        read_logs([path])
    for size, message in ((9, "damaged, or not a workbook"), (MAX_UNPACKED + 1, "limit of 200 MB")):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr("[Content_Types].xml", bytes(size))
        with pytest.raises(InputError, match=message):
            read_logs([path])


@pytest.mark.skipif("PANTER_REFERENCE_DATA" not in os.environ, reason="no PANTER_REFERENCE_DATA")
def test_public_driving_logs_open_as_they_are():
    import pandas as pd

    folder = Path(os.environ["PANTER_REFERENCE_DATA"], "logs")
    trips, laps = sorted(folder.glob("bmw_i3/*/*.csv")), sorted(folder.glob("ferrari_250lm/*.csv"))
    assert trips
    assert laps
    for path, log in zip(trips, read_logs(trips), strict=True):
        table = pd.read_csv(path, sep=";", encoding="cp1252")
        for name, title, size in (
            ("speed", "Velocity [km/h]", 1 / 3.6),
            ("state_of_charge", "SoC [%]", 0.01),
            ("battery_current", "Battery Current [A]", 1),
            ("aircon_power", "AirCon Power [kW]", 1000),
        ):
            assert np.allclose(log.signals[name].values, table[title].dropna() * size)
        assert log.duration == pytest.approx(table["Time [s]"].max())
    for path, log in zip(laps, read_logs(laps), strict=True):
        for title, column in pd.read_csv(path, index_col=0).items():
            signal = log.signals[title.split()[0]]
            assert np.allclose(signal.values, column)
            assert f"({signal.unit})" in title
