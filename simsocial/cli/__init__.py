"""The command line. Each command parses, calls and prints; the work is done below this package.

A command's module imports what it needs inside the command, so that `--help` stays quick.
"""

from importlib import import_module

from simsocial.cli.app import invoke, main

__all__ = ["invoke", "main"]

# Importing a module registers its commands. `--help` lists them in this order.
_MODULES = [
    "run",
    "scenarios",
    "studies",
    "explore",
    "search",
    "plan",
    "calibrate",
    "explain",
    "threads",
    "votes",
    "twin",
]
for _module in _MODULES:
    import_module(f"simsocial.cli.{_module}")
