"""Turns a command's `Result` into a terminal table, JSON, CSV and an HTML report.

This package decides how results look. What a report says is decided by the function that builds
the command's `Result`: `run` in `experiments/NAME.py`, or the report module in the command's own
package, such as `cycles/report.py`.

- To add a column, a table, a plot or a note to one report, add it to that `Result`. The classes
  are in `result.py`.
- To add a section to every report, edit `report.html.j2`, which `html_report.py` fills.
- To change how all plots look, edit `plots.py`.
- To add a new report, add a file to `experiments/` or `cli/commands/` that builds a `Result`.
"""
