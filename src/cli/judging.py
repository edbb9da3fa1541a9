"""Commands that call the judge."""

import asyncio
from argparse import BooleanOptionalAction, Namespace
from collections.abc import Awaitable, Callable
from typing import TypeVar

from ..arena import Arena
from ..gold_versioning import ACTIVE
from ..operations import boards, grading, rescoring, submissions
from ..runs import Run, Status
from . import terminal
from .command import (
    AUTHOR,
    COLUMN,
    FILE,
    RUN,
    Exit,
    Result,
    argument,
    author,
    command,
    switch,
    upload,
)
from .results import show_board, show_run

T = TypeVar("T")


def finish(arena: Arena, work: Awaitable[T]) -> T:
    """Wait for work that calls the judges, and close their connections after it."""

    async def run() -> T:
        try:
            return await work
        finally:
            await arena.judges.aclose()

    return asyncio.run(run())


def with_progress(arena: Arena, work: Callable[[Callable[[Run], None]], Awaitable[T]]) -> T:
    with terminal.progress() as report:
        return finish(arena, work(report))


def _exit_of(*runs: Run) -> Exit:
    described = [boards.describe(r) for r in runs if r.status is not Status.DONE or r.tally.errors]
    for run in described:
        cause = run["failure"] or f"{run['errors']} answers could not be judged."
        terminal.note(f"{run['name']}: {cause} To go on: rag-arena retry {run['id']}")
    return Exit.UNTRUSTED if described else Exit.DONE


def _run_result(run: Run) -> Result:
    described = boards.describe(run)
    return Result(described, lambda: show_run(described), _exit_of(run))


DRY_RUN = switch("--dry-run", "only check, and say how many calls it takes")


@command(
    "judge",
    FILE,
    argument("--gold", metavar="VERSION", default=ACTIVE, help="an archived gold version"),
    switch("--secondary", "ask the second judge too"),
    argument("--name", default="", help="the run's name (default: the file's)"),
    DRY_RUN,
    COLUMN,
    AUTHOR,
)
def judge(arena: Arena, args: Namespace) -> Result:
    """Grade a file of answers and put it on the leaderboard."""
    submission = submissions.check(
        arena, upload(args), name=args.name, gold_version=args.gold, secondary=args.secondary
    )
    preview = submissions.preview(arena, submission)
    terminal.note_columns(preview["columns"])
    if preview["skipped"]:
        ids = ", ".join(preview["skipped_ids"])
        terminal.note(f"Skipped {preview['skipped']} ids that the gold lacks: {ids}")
    terminal.note(
        "{answered} of {total} questions answered; {calls} calls needed.".format(**preview)
    )
    if args.dry_run:
        return Result(preview)
    claim = submissions.start(arena, submission, author=author(args))
    return _run_result(
        with_progress(
            arena,
            lambda report: grading.grade(arena, claim, cases=submission.cases, on_progress=report),
        )
    )


@command("retry", RUN)
def retry(arena: Arena, args: Namespace) -> Result:
    """Go on with a stopped run, or ask again for the answers whose calls failed."""
    claim = grading.reopen(arena, arena.runs.get(args.run))
    return _run_result(
        with_progress(arena, lambda report: grading.grade(arena, claim, on_progress=report))
    )


@command("cancel", RUN)
def cancel(arena: Arena, args: Namespace) -> Result:
    """Stop a run that is being judged. Its grades are kept."""
    run = grading.cancel(arena, arena.runs.get(args.run))
    return Result(boards.describe(run), lambda: terminal.say(f"Cancelling {run.name}."))


@command(
    "rescore",
    argument(
        "--secondary",
        action=BooleanOptionalAction,
        help="ask the second judge too (default: as the newest run did)",
    ),
    DRY_RUN,
)
def rescore(arena: Arena, args: Namespace) -> Result:
    """Grade every submission against the active gold, calling the judge only for what changed."""
    preview = rescoring.preview(arena, rescoring.plan(arena, secondary=args.secondary))
    terminal.note("{submissions} submissions to grade; {calls} calls needed.".format(**preview))
    if args.dry_run:
        return Result(preview)
    plan, claims = rescoring.start(arena, secondary=args.secondary)
    graded = with_progress(
        arena, lambda report: grading.grade_all(arena, claims, on_progress=report)
    )
    board = boards.board(arena, plan.board)
    runs = [row for row in board.to_json() if not row["published_from"]]
    moved = rescoring.moves(arena, board) if claims else []

    def show() -> None:
        show_board(runs)
        for move in moved:
            terminal.say(
                "{name}: place {place_before} → {place}, "
                "score {score_before:.1%} → {score:.1%}".format(**move)
            )

    return Result(
        {"runs": runs, "calls": preview["calls"], "moved": moved}, show, _exit_of(*graded)
    )
