"""The commands that are not experiments. Each file is one command of that name.

The file's docstring is the command's help, and its `command` is the Click command.
"""
