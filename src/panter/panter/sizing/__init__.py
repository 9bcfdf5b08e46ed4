"""`panter size`: tests candidate vehicles against a file of requirements. See doc/sizing.md."""
