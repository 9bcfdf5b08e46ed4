"""`python -m panter` is the `panter` command."""

from panter.cli import main

if __name__ == "__main__":
    main()
