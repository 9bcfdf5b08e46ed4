import contextlib
import datetime
import math
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from saved_forms import damaged, hundredths, letter_cases, number_styles, savings, seeded

from panter_common.errors import InputError, PanterWarning
from panter_common.tables import table as limits
from panter_common.tables.rows import MAX_LINE
from panter_common.tables.table import read_table

# Each name, its SI unit, and the headers that it may have, with the size of their unit.
QUANTITIES = {
    "time": ("s", {"time": 1, "Time (s)": 1, "time [ms]": 1e-3, "time_min": 60}),
    "x": ("m", {"x": 1, "X (m)": 1, "x [ft]": 0.3048, "x_km": 1000}),
    "speed": ("m/s", {"speed": 1, "Speed (km/h)": 1 / 3.6, "speed km/h": 1 / 3.6}),
    "yaw rate": ("rad/s", {"yaw_rate": 1, "YawRate": 1, "Yaw rate (°/s)": math.pi / 180}),
    "aceleración": ("m/s²", {"Aceleración (m/s²)": 1, "aceleracion [g]": 9.81}),
}
TITLES = ["Ensayo nº 3", "Málaga, 1 de marzo; pista B", "Rate{0}100", "Vehicle{0}Panter", "{0}{0}"]
FILLERS = ["", "  ", "{0}{0}", '# 1,5; a "comment', "// another"]


@st.composite
def tables(draw):
    """Draws the lines of a table, the SI values of its columns, and the line of each row."""
    names = draw(st.lists(st.sampled_from(list(QUANTITIES)), min_size=2, unique=True))
    headers = [draw(st.sampled_from(list(QUANTITIES[name][1].items()))) for name in names]
    row = st.tuples(*[hundredths(-5000, 5000)] * len(names))
    rows = draw(st.lists(row, min_size=1, max_size=6))
    separator, mark = draw(st.sampled_from(",;\t")), draw(st.sampled_from(".,"))
    quoted = draw(st.booleans()) or separator == mark
    style, case = draw(number_styles), draw(letter_cases)
    space, trailing = draw(st.sampled_from(["", " "])), separator * draw(st.integers(0, 2))
    notes = draw(st.sampled_from([[], ["nota"]]))

    def line(cells, note):
        cells = [f'"{cell}"' if quoted else cell for cell in cells]
        return (separator + space).join([f'"{note}"'] * len(notes) + cells) + trailing

    def some(choices):
        return [each.format(separator) for each in draw(st.lists(choices, max_size=2))]

    lines = some(st.sampled_from(TITLES + FILLERS))
    lines.append(line([case(title) + space for title, _ in headers], "Nota"))
    numbers = []
    for values in rows:
        lines += some(st.sampled_from(FILLERS))
        lines.append(line([style.format(each).replace(".", mark) for each in values], "ñ, a; b"))
        numbers.append(len(lines))
    columns = np.array(rows).T * np.array([[size] for _, size in headers])
    return lines + some(st.sampled_from(FILLERS)), dict(zip(names, columns, strict=True)), numbers


@pytest.fixture
def table_of(tmp_path):
    def read(text, expected=()):
        (tmp_path / "t.csv").write_bytes(text.encode() if isinstance(text, str) else text)
        return read_table(tmp_path / "t.csv", expected)

    return read


def values(table, name, unit=None, **options):
    return table.numbers(table.find(name, unit=unit), unit, **options).tolist()


@settings(seeded, max_examples=150)
@given(tables(), savings, st.sampled_from([(), tuple(QUANTITIES)]))
def test_a_table_gives_the_same_values_however_it_is_saved(tmp_path, written, saving, expected):
    lines, columns, numbers = written
    table = read_table(saving.write(tmp_path, "día 1.csv", lines), expected)
    assert table.lines.tolist() == numbers
    for name, column in columns.items():
        assert values(table, name, QUANTITIES[name][0]) == pytest.approx(column, rel=1e-12)


@settings(seeded, max_examples=150)
@given(tables(), savings, st.data())
def test_a_damaged_table_is_read_as_finite_numbers_or_refused(tmp_path, written, saving, data):
    dated = ["time;x", "2025-03-01T10:00:00,5+01:00;1.234,5", "13/03/2025 9:00 PM;1"]
    path = saving.write(tmp_path, "t.csv", data.draw(st.sampled_from([written[0], dated])))
    path.write_bytes(data.draw(damaged(path.read_bytes())))
    with contextlib.suppress(InputError), warnings.catch_warnings():
        warnings.simplefilter("ignore", PanterWarning)
        table = read_table(path, QUANTITIES)
        for name, (unit, _) in QUANTITIES.items():
            table.find(name, unit=unit)
        for column in table.columns:
            with contextlib.suppress(InputError):
                read = table.seconds(column)
                assert read.shape == table.lines.shape and np.isfinite(read).all()


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n1e3,2\n-1.5E0,.5\n",
        "sep=;\nx;y\n1000;2\n−1,5;0,5\n",
        "# x, y\n1000, 2\n-1.5, 0.5\n",
        "#,x,y\n1,1000,2\n2,-1.5,0.5\n",
        "x y\n1000   2\n  -1.5 0.5\n",
        "x|y\n1000|2\n-1.5|0.5\n",
        "x;y\n1.000,0;2\n-1,5;0,5\n",
        'x,y\n"1,000.0",2\n-1.5,0.5\n',
        "x;y\n1\xa0000;2\n-1,5;0,5\n",
        "x,y\nkm,m\n1,2\n-0.0015,0.5\n",
        "x,y\n-,-\n1000,2\n-1.5,0.5\n",
        "Position,Position\nx,y\n1000,2\n-1.5,0.5\n",
        '"x\n(m)",y,note\n1000,2,"two\n# lines"\n-1.5,0.5\n',
        "x,y # metres\n1000,2 # the gate, on the left\n-1.5,0.5\n",
        "name,x,y\nGate # 1,1000,2\nB,-1.5,0.5\nTotal,998.5,2.5\nEnd of export\n",
        "x;y;\n1000;2;a note\n-1,5;0,5;\n",
        "x,y\r\r\n1000,2\r\r\n-1.5,0.5\r\r\n",
    ],
)
def test_other_forms_give_the_same_values(table_of, text):
    table = table_of(text)
    assert values(table, "x", "m") == pytest.approx([1000, -1.5])
    assert values(table, "y", "m") == [2, 0.5]


@pytest.mark.parametrize(
    "text", ["x;y\n1,250;1\n", "x\ty\n1,250\t0,5\n", "x,y\n1.250,1\n", "x;y\n1.250;0.5\n"]
)
def test_three_decimals_are_told_from_thousands_by_the_rest_of_the_table(table_of, text):
    assert values(table_of(text), "x") == [1.25]


def test_a_point_that_could_mark_thousands_among_semicolons_gets_a_warning(table_of):
    with pytest.warns(PanterWarning, match="taken to mark decimals"):
        assert values(table_of("x;y\n1.250;1\n"), "x") == [1.25]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", r":1: the file is empty"),
        ("x,y\n0,0\n1,5,2,5\n", r":3: .*more cells.*decimal commas"),
        ("x,y,\n0,0,\n1,5,2,\n", r":3: .*more cells"),
        ('x,y\n0,0\n"1,250",2\n', r':3: column "x": in "1,250".*decimals or thousands'),
        ("x;y\n1.250;2,5\n", r":2: .*decimals or thousands"),
        ("x;y\n1,5;2\n1.250;2\n", r":3: .*decimals or thousands"),
        ("x,y\n\n# note\n1,2\n1 m,2\n", r':5: column "x": "1 m" is not a number'),
        ("x,y\n1,2\nabc,def\n3,4\n", r':3: .*"abc" is not a number'),
        ("x,y\n1,2\n#DIV/0!,2\n3,4\n", r':3: .*"#DIV/0!" is not a number'),
        ("x,y\n1_0,2\n", r":2: .*not a number"),
        ("x,y\n1e999,2\n", r":2: .*not a number"),
        ("x,y\n1,2\n,2\n", r":3: .*no value"),
        ("x (kg),y\n1,2\n", r':1: .*"kg" is not a unit that it can have.*mm'),
        ("x,y,X (m)\n1,2,3\n", r":1: columns 1 .* and 3 .* both give x"),
        ('x,y\n1,2\n"3,4\n5,6\n', r":3: a quotation mark"),
        ("x,y,z\n1,2,3\n4,5.2", r":3: .*cut short"),
        ("x,y\n1,2\n3,\0\0\0", r":3: a zero byte"),
        (b"PK\x03\x04\x14\x00", r"cut short or damaged"),
        (b"\xd0\xcf\x11\xe0\xa1", r"a workbook.*as CSV"),
        ("x,y\n1,2\n".encode("utf-16")[:-1], r"its save did not finish"),
    ],
)
def test_an_ambiguous_or_broken_table_is_refused_with_its_line_and_cause(table_of, text, message):
    with pytest.raises(InputError, match=message):
        values(table_of(text), "x", "m")


def test_missing_values_are_gaps_where_the_caller_allows_them(table_of):
    table = table_of("t,x\n0,\n1,NaN\n2,#N/A\n3,4\n4\n")
    assert np.isnan(values(table, "x", gaps=True)).tolist() == [True, True, True, False, True]


def test_the_same_letters_are_a_time_or_a_speed_by_the_column(table_of):
    table = table_of("time_ms,speed_ms,torque (left)\n2000,3,4\n")
    assert values(table, "time", "s") + values(table, "speed", "m/s") == [2, 3]
    assert values(table, "torque left", "Nm") == [4]
    assert table.find("time", unit="m") is None


def test_comments_and_titles_above_the_header_count_as_lines(table_of):
    assert table_of("# version: 1\nRun 3\nx,y\n1,2\n").header_line == 3


def test_a_long_table_keeps_every_row_in_order(table_of):
    table = table_of("x,y\n" + "".join(f"{row},0\n" for row in range(1000)))
    assert values(table, "x") == list(range(1000))


@seeded
@given(
    st.datetimes(datetime.datetime(1990, 1, 1), datetime.datetime(2060, 1, 1)),
    st.lists(st.integers(-12 * 4, 14 * 4), min_size=2, max_size=2),
    st.sampled_from("T "),
)
def test_iso_dates_in_any_zone_are_seconds_since_1970(table_of, start, quarters, between):
    zones = [datetime.timezone(datetime.timedelta(minutes=15 * each)) for each in quarters]
    times = [start.replace(tzinfo=zone) for zone in zones]
    table = table_of("time,x\n" + "".join(f"{each.isoformat(between)},1\n" for each in times))
    expected = [each.timestamp() for each in times]
    assert table.seconds(table.find("time")) == pytest.approx(expected, abs=1e-6, rel=0)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("2025-03-01T23:59:59Z", "2025-03-02T01:00:00,5+0100"),
        ("28/02/2025 23:59:59", "01/03/2025 0:00:00,5"),
        ("2/28/25 11:59:59 PM", "3/1/25 12:00:00.5 AM"),
        ("01/03/2025 10:00", "01/03/2025 10:00:01.5"),
        ("23:59:59", "00:00:00.5"),
        ("09:59,0", "10:00,5"),
    ],
)
def test_a_spreadsheet_s_dates_and_times_keep_their_interval(table_of, first, second):
    table = table_of(f"time;x\n{first};1\n{second};2\n")
    assert np.diff(table.seconds(table.find("time"))).tolist() == [1.5]


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("02/03/2025 00:00", "the day or the month could be first"),
        ("30/02/2025 00:00", "is not a date"),
        ("noon: lunch", "is not a time"),
        ("10:00:00", "has no date"),
        ("10:00", "could be minutes and seconds"),
    ],
)
def test_an_ambiguous_date_is_refused(table_of, second, message):
    table = table_of(f"time,x\n01/03/2025 23:59,1\n{second},2\n")
    with pytest.raises(InputError, match=message):
        table.seconds(table.find("time"))


@pytest.mark.parametrize(
    ("header", "row", "count", "message"),
    [
        ("x,y", "1,2", limits.MAX_LINES, "lines is more than the limit"),
        ("x," * 1001, "1," * 1001, 1, "1000 columns"),
        ("x," * 1000, "1", limits.MAX_CELLS // 1000, "cells"),
        ("x,y", "1," * MAX_LINE, 1, ":2: longer than the limit"),
    ],
    ids=["lines", "columns", "cells", "line length"],
)
def test_a_table_past_a_limit_is_refused(table_of, header, row, count, message):
    with pytest.raises(InputError, match=message):
        table_of(f"{header}\n" + f"{row}\n" * count)


def test_a_file_past_the_size_limit_is_refused(tmp_path):
    with (tmp_path / "t.csv").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    with pytest.raises(InputError, match="larger than the limit of 400 MB"):
        read_table(tmp_path / "t.csv")
