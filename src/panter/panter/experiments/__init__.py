"""One file an experiment. It becomes a command, and can be swept, by being here.

The file has a docstring, which is the help; `COLUMNS` and `SUMMARY`, which describe its rows and
its headline values; `WORLD`, its default world, if it can run on others; and

    def run(conditions: Conditions, map_trials: Mapper = map, *, settings...) -> Result

`map_trials` spreads trials over the cores. A setting is annotated with a `Setting`, and becomes an
option. An experiment that has one run worth keeping takes `record` too. `FEATURES` says what its
runs do (see `panter.simulation.key_usage`), so that a key that they cannot use is refused.
"""
