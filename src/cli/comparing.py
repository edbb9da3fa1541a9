"""Commands that set one run against another."""

from argparse import Namespace
from contextlib import closing
from pathlib import Path

from .. import files
from ..arena import Arena
from ..envs import Settings
from ..operations import comparing
from ..records import Json
from ..reports import gate as reports
from . import terminal
from .command import HUMAN, RUN, SERVER, Exit, Result, argument, bare_command, switch
from .remote import Server

_EXITS = {"passed": Exit.DONE, "failed": Exit.CHECK_FAILED, "cannot_tell": Exit.UNTRUSTED}


def _show_changes(result: Json) -> None:
    terminal.say(" ".join([reports.figures(result), *map(str, result["conclusion"])]))
    rows = [
        (row["id"], reports.transition(row), "critical" * row["critical"], row["question"])
        for row in result["changed"]
    ]
    if rows:
        terminal.table(("Id", "Change", "", "Question"), rows)


def comparison_result(result: Json) -> Result:
    def show() -> None:
        terminal.say(f"{result['base']['name']} → {result['new']['name']}")
        _show_changes(result)
        tags = [
            (row["tag"], row["compared"], len(row["fixed"]), len(row["broken"]))
            for row in result["by_tag"]
        ]
        if tags:
            terminal.table(("Tag", "Compared", "Fixed", "Broken"), tags)

    return Result(result, show)


def gate_result(result: Json, args: Namespace) -> Result:
    if args.markdown:
        files.write(args.markdown, reports.to_markdown(result).encode())
    if args.junit:
        files.write(args.junit, reports.to_junit(result))

    def show() -> None:
        terminal.say(
            "\n- ".join([reports.HEADLINES[result["outcome"]], *map(str, result["reasons"])])
        )
        _show_changes(result)

    return Result(result, show, _EXITS[result["outcome"]])


@bare_command(
    "compare",
    argument("base", metavar="BASE"),
    argument("new", metavar="NEW"),
    HUMAN,
    SERVER,
)
def compare(settings: Settings, args: Namespace) -> Result:
    """Say what a run fixed and broke, and whether the difference is more than noise."""
    if args.server:
        with closing(Server(args.server, settings)) as server:
            return comparison_result(
                server.get("compare", base=args.base, new=args.new, human=args.human)
            )
    arena = Arena(settings)
    base, new = arena.runs.get(args.base), arena.runs.get(args.new)
    return comparison_result(comparing.compare_runs(arena, base, new, human=args.human))


@bare_command(
    "gate",
    RUN,
    argument("--baseline", metavar="RUN", required=True),
    argument("--margin", type=float, metavar="X", help="also fail on a fall above X, such as 0.03"),
    switch("--unaudited", "do not ask for an audit of the judge"),
    switch("--judge-only", "leave people's verdicts out"),
    argument("--markdown", type=Path, metavar="FILE", help="write a summary for a pull request"),
    argument("--junit", type=Path, metavar="FILE", help="write JUnit XML"),
    SERVER,
)
def gate(settings: Settings, args: Namespace) -> Result:
    """Exit 1 if a run is worse than a baseline, and 3 if that cannot be told."""
    rules: Json = {"margin": args.margin, "unaudited": args.unaudited, "human": not args.judge_only}
    if args.server:
        with closing(Server(args.server, settings)) as server:
            return gate_result(
                server.get("gate", run=args.run, baseline=args.baseline, **rules), args
            )
    arena = Arena(settings)
    run, baseline = arena.runs.get(args.run), arena.runs.get(args.baseline)
    return gate_result(comparing.gate(arena, run, baseline, **rules), args)
