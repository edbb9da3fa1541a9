"""Grading every submission again, against the active gold and today's judge."""

from collections.abc import Iterator
from dataclasses import dataclass

from .. import files
from ..arena import Arena
from ..gold import Gold
from ..records import Case, Json, JudgeSetup
from ..runs import Claim, Run, Status, Tally, board_id, new_run_id
from ..sheets import pair
from . import boards, grading
from .submissions import judge_setup, pin_gold


@dataclass(frozen=True)
class Rescore:
    gold: Gold
    judge: JudgeSetup
    fresh: list[Run]
    """The latest run of each submission that is not on the new board."""
    unfinished: list[Run]
    """Runs of the new board that stopped or have failed calls."""

    @property
    def board(self) -> str:
        return board_id(self.gold.grading_digest, self.judge)


def latest_of_each_submission(runs: list[Run]) -> list[Run]:
    """Of finished runs, oldest submission first. Hiding its latest run hides a submission."""
    judged = (run for run in runs if run.has_answers and not run.published_from)
    latest = {run.submission: run for run in judged if run.status is Status.DONE}
    return sorted((run for run in latest.values() if not run.hidden), key=lambda r: r.submitted)


def plan(arena: Arena, *, secondary: bool | None = None) -> Rescore:
    """With `secondary` None, the second judge is asked if the newest run asked it."""
    if secondary is None:
        newest = boards.newest_judged(arena)
        secondary = newest is not None and len(newest.judge.models) > 1
    gold, judge = arena.gold.require().active, judge_setup(arena, secondary=secondary)
    board, runs = board_id(gold.grading_digest, judge), arena.runs.all()
    there = {r.submission: r for r in runs if r.board == board and not r.published_from}
    latest = latest_of_each_submission(runs)
    arrived = [there[run.submission] for run in latest if run.submission in there]
    unfinished = [r for r in arrived if r.tally.errors and r.status is not Status.RUNNING]
    return Rescore(gold, judge, [run for run in latest if run.submission not in there], unfinished)


def preview(arena: Arena, rescore: Rescore) -> Json:
    runs = rescore.fresh + rescore.unfinished

    def cases() -> Iterator[Case]:
        for run in runs:
            yield from pair(rescore.gold, arena.runs.answers(run))

    calls = arena.judges.calls_needed(cases(), rescore.judge)
    return {"submissions": len(runs), "calls": calls, "judge": rescore.judge.name}


def start(arena: Arena, *, secondary: bool | None = None) -> tuple[Rescore, list[Claim]]:
    # Planned under the lock, so that two people who click at once add each run once.
    with files.lock(arena.folder / "rescoring"):
        rescore = plan(arena, secondary=secondary)
        claims = [grading.reopen(arena, run) for run in rescore.unfinished]
        claims += filter(None, (_again(arena, run, rescore) for run in rescore.fresh))
        claims += grading.claim_orphans(arena, board=rescore.board)
    return rescore, claims


def _again(arena: Arena, run: Run, rescore: Rescore) -> Claim | None:
    answers = arena.runs.answers(run)
    answered = len(pair(rescore.gold, answers))
    if not answered:
        return None
    return arena.runs.create(
        Run(
            id=new_run_id(),
            name=run.name,
            author=run.author,
            created=files.now(),
            submission=run.submission,
            submitted=run.submitted,
            answers_digest=run.answers_digest,
            gold=pin_gold(arena, rescore.gold),
            judge=rescore.judge,
            tally=Tally(total=len(rescore.gold.rows), answered=answered),
            skipped=len(answers) - answered,
            rescored_from=run.id,
            note=run.note,
        )
    )


def moves(arena: Arena, board: boards.Board) -> list[Json]:
    """The re-scored runs of a board whose place or score differs from before.

    Published rows are left out of both rankings: they stay behind, and would shift every place.
    """

    def ranked(other: boards.Board) -> dict[str, int]:
        return boards.Board.of(other.id, [r for r in other.runs if not r.published_from]).places

    earlier = {run.id: run for run in boards.placed_runs(arena)}
    was = {id_: at for b in boards.all_boards(arena).values() for id_, at in ranked(b).items()}
    now = ranked(board)
    return [
        {
            "id": run.id,
            "name": run.name,
            "place_before": was[before.id],
            "place": now[run.id],
            "score_before": before.tally.score,
            "score": run.tally.score,
        }
        for run in board.runs
        if (before := earlier.get(run.rescored_from or ""))
        and (was[before.id], before.tally.score) != (now[run.id], run.tally.score)
    ]
