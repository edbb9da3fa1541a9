"""The `rag-arena` program: parse the arguments, run one command, turn errors into exit codes."""

import io
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from typing import Any

from .. import __version__
from ..envs import Settings
from ..errors import ArenaError, JudgeStopped, in_english
from ..formats import AmbiguousColumns
from ..operations import housekeeping
from . import (  # noqa: F401  (importing them declares their commands)
    auditing,
    comparing,
    duels,
    generation,
    gold,
    judging,
    results,
    rubrics,
    serving,
    shadows,
    terminal,
    traffic,
    upkeep,
)
from .command import COMMANDS, Command, Exit, Result

_GROUPS = {
    "gold": "Import, save, compare and export the gold.",
    "audit": "Measure the judge against people.",
    "rubric": "List, try and adopt rubrics.",
}
_FIRST = ("demo", "serve", "gold", "judge", "leaderboard", "show", "compare", "gate")
_INTERRUPTED = 130


def _place_in_help(command: Command) -> tuple[int, str]:
    word = command.name.partition(" ")[0]
    return _FIRST.index(word) if word in _FIRST else len(_FIRST), word


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="rag-arena", description="Grade a RAG system's answers against private gold."
    )
    parser.add_argument("--version", action="version", version=__version__)
    choices: dict[str, Any] = {"": parser.add_subparsers(metavar="COMMAND", required=True)}
    for command in sorted(COMMANDS, key=_place_in_help):
        group, _, word = command.name.rpartition(" ")
        if group not in choices:
            parent = choices[""].add_parser(group, help=_GROUPS[group])
            choices[group] = parent.add_subparsers(metavar="COMMAND", required=True)
        about = command.handler.__doc__
        command.add_to(choices[group].add_parser(word, help=about, description=about))
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    args = build_parser().parse_args(argv)
    try:
        settings = Settings.load()
        result: Result = args.handler(settings, args)
        housekeeping.after_command(settings)
    except (ArenaError, OSError) as error:
        terminal.note(f"error: {error}")
        if isinstance(error, AmbiguousColumns):
            terminal.note(f"Choose one with --column {error.field}=NAME")
        if not isinstance(error, JudgeStopped):
            return Exit.BAD_INPUT
        result = Result({"error": str(error)}, exit=Exit.UNTRUSTED)
    except KeyboardInterrupt:
        terminal.note("Interrupted. The same command goes on from here.")
        return _INTERRUPTED
    if args.json:
        print(in_english(result.data).decode())
    else:
        result.show()
    return result.exit


if __name__ == "__main__":
    sys.exit(main())
