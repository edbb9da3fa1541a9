"""What every command shares: how it is declared, and how its result is shown."""

import getpass
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from typing import Any

from ..arena import Arena
from ..errors import ArenaError
from ..formats import Upload
from ..records import Json


class Exit(IntEnum):
    DONE = 0
    CHECK_FAILED = 1
    BAD_INPUT = 2
    UNTRUSTED = 3


@dataclass(frozen=True)
class Result:
    data: Json
    """What `--json` prints."""
    show: Callable[[], None] = field(default=lambda: None)
    """Prints the same for a person."""
    exit: Exit = Exit.DONE


Handler = Callable[[Arena, Namespace], Result]
Argument = tuple[tuple[str, ...], dict[str, Any]]


def argument(*names: str, **options: Any) -> Argument:
    return names, options


def switch(name: str, help_: str) -> Argument:
    return argument(name, action="store_true", help=help_)


RUN = argument("run", metavar="RUN", help="a run's id, or its name (the newest of that name)")
FILE = argument("file", metavar="FILE", type=Path)
AUTHOR = argument("--author", metavar="NAME", help="recorded with the change (default: your login)")
COLUMN = argument(
    "--column",
    metavar="FIELD=NAME",
    action="append",
    default=[],
    help="say which column of the file holds a field, such as answer=Reply",
)


@dataclass(frozen=True)
class Command:
    name: str
    """One word, or a group and a word, such as `gold import`."""
    handler: Handler
    arguments: Iterable[Argument]

    def add_to(self, parser: ArgumentParser) -> None:
        for names, options in self.arguments:
            parser.add_argument(*names, **options)
        parser.add_argument("--json", action="store_true", help="print one JSON object")
        parser.set_defaults(handler=self.handler)


COMMANDS: list[Command] = []


def command(name: str, *arguments: Argument) -> Callable[[Handler], Handler]:
    """Declare a command. The handler's docstring is its help."""

    def declare(handler: Handler) -> Handler:
        COMMANDS.append(Command(name, handler, arguments))
        return handler

    return declare


def author(args: Namespace) -> str:
    return args.author or getpass.getuser()


def upload(args: Namespace) -> Upload:
    if any("=" not in choice for choice in args.column):
        raise ArenaError("--column takes FIELD=NAME, such as answer=Reply.")
    return Upload.from_path(args.file, columns=dict(c.split("=", 1) for c in args.column))
