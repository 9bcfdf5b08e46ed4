"""A command's result, and the forms that it is given in: table, JSON, CSV and HTML."""
