"""The experiments. Each file here becomes a command of its name, and can be used in a sweep.

A file has these parts:

- A docstring, which is the command's help.
- `COLUMNS` and `SUMMARY`, which describe its rows and its main values.
- `WORLD`, the name of its default world, if it can run on other worlds too.
- `FEATURES`, which says what its runs do (see `panter.simulation.key_usage`). A vehicle key that
  they cannot use is then refused.
- `def run(conditions: Conditions, map_trials: Mapper = map, *, settings...) -> Result`

`map_trials` works like `map`, and spreads the trials over the cores. Each argument that is
annotated with a `Setting` becomes an option. An argument `record` adds the --record option.

The `Result` is the whole report. To add a plot, a table or a note, add it there.
"""
