"""Lets `python -m codecourt` stand for the `codecourt` command."""

from codecourt.cli import main

if __name__ == "__main__":
    main()
