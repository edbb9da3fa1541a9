"""RAG Arena for notebooks and tests: `from rag_arena import open_arena`."""

import asyncio
import getpass
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import orjson
import pandas as pd

from . import files
from .arena import Arena
from .envs import Settings
from .errors import in_english
from .formats import Upload
from .gold_versioning import ACTIVE
from .operations import boards, comparing, exports, gold_edits, grading, housekeeping, submissions
from .records import CORRECTNESS, Json
from .runs import Run

Rows = str | Path | pd.DataFrame | Iterable[Mapping[str, object]]
"""A file's path, a DataFrame, or rows as dictionaries."""


def open_arena(folder: str | Path | None = None, **settings: str) -> "OpenArena":
    """Open a data folder, or make one. Keywords override settings, as in `EVAL_MODEL="builtin"`."""
    loaded = Settings.load(settings)
    return OpenArena(loaded if folder is None else loaded.in_folder(folder))


class OpenArena:
    """A run is named by its id or its name. Bad input raises `rag_arena.errors.ArenaError`."""

    def __init__(self, settings: Settings) -> None:
        self._arena = Arena(settings)
        housekeeping.after_command(settings)

    def import_gold(self, rows: Rows, *, merge: bool = False) -> None:
        """Make the rows the active gold: as a draft, if there was gold before."""
        plan = gold_edits.plan_import(self._arena, _upload(rows), merge=merge)
        gold_edits.apply_import(self._arena, plan, author=getpass.getuser())

    def gold(self, version: str = ACTIVE) -> pd.DataFrame:
        return pd.DataFrame(row.to_json() for row in self._arena.gold.get(version).rows)

    def judge(
        self,
        answers: Rows,
        *,
        name: str = "",
        gold: str = ACTIVE,
        secondary: bool = False,
        rubric: str = CORRECTNESS,
        repeats: int = 1,
    ) -> Json:
        """Grade the answers and return the run. Check its `errors`: failed calls do not raise."""
        # An arena of its own, as the judges' connections belong to one event loop.
        arena = Arena(self._arena.settings)
        submission = submissions.check(
            arena,
            _upload(answers),
            name=name,
            gold_version=gold,
            secondary=secondary,
            rubric=rubric,
            repeats=repeats,
        )
        claim = submissions.start(arena, submission, author=getpass.getuser())

        async def grade() -> Run:
            try:
                return await grading.grade(arena, claim, cases=submission.cases)
            finally:
                await arena.judges.aclose()

        # On another thread, because a notebook's own thread already runs an event loop.
        with ThreadPoolExecutor(1) as thread:
            graded = thread.submit(asyncio.run, grade())
            try:
                return _plain(boards.describe(graded.result()))
            except KeyboardInterrupt:
                grading.cancel(arena, claim.run)
                raise

    def items(self, run: str) -> pd.DataFrame:
        """Each answer of a run with its question, gold, verdicts and reason."""
        rows = exports.run_rows(self._arena, self._arena.runs.get(run))
        return pd.DataFrame(_plain({"rows": rows})["rows"])

    def leaderboard(self, *, every_board: bool = False, human: bool = False) -> pd.DataFrame:
        board = boards.leaderboard(self._arena, every_board=every_board, human=human)
        return pd.DataFrame(boards.flatten(board["runs"]))

    def compare(self, base: str, new: str, *, human: bool = False) -> Json:
        """As `compare --json`, with `changed` and `by_tag` as DataFrames."""
        runs = self._arena.runs
        result = _plain(
            comparing.compare_runs(self._arena, runs.get(base), runs.get(new), human=human)
        )
        return result | {table: pd.DataFrame(result[table]) for table in ("changed", "by_tag")}

    def gate(
        self, run: str, *, baseline: str, margin: float | None = None, unaudited: bool = False
    ) -> Json:
        """As `gate --json`: assert on `passed`, and show `reasons`."""
        pair = self._arena.runs.get(run), self._arena.runs.get(baseline)
        return _plain(comparing.gate(self._arena, *pair, margin=margin, unaudited=unaudited))


def _plain(result: Json) -> Json:
    return dict(orjson.loads(in_english(result)))


def _upload(rows: Rows) -> Upload:
    if isinstance(rows, str | Path):
        return Upload.from_path(rows)
    if isinstance(rows, pd.DataFrame):
        table = rows.reset_index(drop=rows.index.name in (None, *rows.columns))
        text = table.to_json(orient="records", lines=True, date_format="iso", double_precision=15)
        return Upload("", text.encode())
    return Upload("", files.json_lines(map(dict, rows)))
