"""Runs a sweep: `python launch.py +sweep=all`. The same as `ebench run`."""

import sys

from ebench.commands import main

if __name__ == "__main__":
    main(["run", *sys.argv[1:]])
