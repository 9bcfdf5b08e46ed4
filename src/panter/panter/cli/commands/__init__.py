"""One file per command. Its docstring is the help, and its `command` is Click's."""
