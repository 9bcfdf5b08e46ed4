"""Renders a result as report.html: one page that needs no other file and no network.

The sections of the page, and their order, are in `report.html.j2`.
"""

import jinja2
from markupsafe import Markup

from panter.reporting.formats import FORMAT_VERSION, Origin, visible_columns
from panter.reporting.plots import as_svg
from panter.reporting.result import Column, Result, Table

_MAX_ROWS = 2000
_PARAMETER_COLUMNS = (
    Column("key", "Key"),
    Column("value", "Value"),
    Column("unit", "Unit"),
    Column("source", "Source"),
)


def as_html(result: Result, origin: Origin) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("panter.reporting", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("report.html.j2").render(
        result=result,
        origin=origin,
        format_version=FORMAT_VERSION,
        # Matplotlib has escaped every label already.
        plots=[(plot, Markup(as_svg(plot, number))) for number, plot in enumerate(result.plots)],
        parameter_tables=_parameter_tables(result),
        visible_columns=visible_columns,
        max_rows=_MAX_ROWS,
    )


def _parameter_tables(result: Result) -> list[Table]:
    """Returns the tables of vehicle parameters: first the assumed values, then the others."""
    rows = [
        {
            "key": key,
            "value": _value_text(parameter.value),
            "unit": parameter.unit,
            "source": parameter.source,
        }
        for key, parameter in result.parameters.items()
    ]
    assumed = [row for row in rows if row["source"] == "assumed"]
    others = [row for row in rows if row["source"] != "assumed"]
    tables = [
        Table("Assumed values that this depends on", _PARAMETER_COLUMNS, assumed),
        Table("Other values that this depends on", _PARAMETER_COLUMNS, others),
    ]
    return [table for table in tables if table.rows]


def _value_text(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(_value_text(item) for item in value)
    return Column("value", "").text({"value": value})
