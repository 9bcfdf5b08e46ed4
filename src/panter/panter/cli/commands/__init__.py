"""One file a command. Its docstring is the help, and its `command` is a Typer function."""
