"""Run the command inside this process, and list its parts."""

import contextlib
import io
import sys
from unittest.mock import patch

import typer

from pickset.cli.main import app, main


def run(*arguments):
    """The exit code and all that was printed. An exception that would be a traceback is raised."""
    printed = io.StringIO()
    with (
        patch.object(sys, "argv", ["pickset", *map(str, arguments)]),
        contextlib.redirect_stdout(printed),
        contextlib.redirect_stderr(printed),
    ):
        try:
            main()
        except SystemExit as stopped:
            return stopped.code, printed.getvalue()
    return 0, printed.getvalue()


def commands(group=None, words=()):
    """Every command by its words, such as "buy predict"."""
    group = group or typer.main.get_command(app)
    if not hasattr(group, "commands"):
        return {" ".join(words): group}
    return {
        name: found for word, part in group.commands.items() for name, found in commands(part, (*words, word)).items()
    }
