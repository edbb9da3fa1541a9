"""Checking the settings, the data folder and each judge."""

import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import urlsplit

from ..arena import FORMAT, Arena
from ..errors import ArenaError
from ..migration.conversion import JUDGE as MIGRATED
from ..records import Verdict
from ..runs import Run, Status

_LEAST_FREE_BYTES = 100_000_000


@dataclass(frozen=True)
class Finding:
    name: str
    ok: bool
    detail: str


def check_folder(arena: Arena) -> list[Finding]:
    checks: dict[str, Callable[[Arena], str]] = {
        "settings": _settings,
        "data folder": _folder,
        "gold": _gold,
        "runs": _runs,
        "human work": _human_work,
    }
    findings = []
    for name, check in checks.items():
        try:
            findings.append(Finding(name, True, check(arena)))
        except (ArenaError, OSError) as error:
            findings.append(Finding(name, False, str(error)))
    return findings


async def check_judges(arena: Arena) -> list[Finding]:
    """One real call to each judge, about an answer that is plainly correct."""
    findings = [await _ask(arena, "judge", arena.settings.model, secondary=False)]
    second = arena.settings.secondary_model
    try:
        arena.judges.setup([second])
    except ArenaError as error:  # Only runs that ask for the second judge need it.
        return [*findings, Finding("second judge", True, f"Not available. {error}")]
    return [*findings, await _ask(arena, "second judge", second, secondary=True)]


async def _ask(arena: Arena, name: str, model: str, *, secondary: bool) -> Finding:
    try:
        opinion = await arena.judges.check(model, secondary=secondary)
    except ArenaError as error:
        return Finding(name, False, str(error))
    if opinion.verdict is not Verdict.CORRECT:
        return Finding(name, False, f"{model} did not pass a right answer: {opinion.reason}")
    took = f" in {opinion.usage.seconds:.1f} s" if opinion.usage else ""
    return Finding(name, True, f"{model} passed a right answer{took}.")


def _settings(arena: Arena) -> str:
    settings = arena.settings
    facts = {
        "server": urlsplit(settings.base_url).hostname,
        "key": "set" if settings.api_key else "not set",
        "proxy": urlsplit(settings.proxy_url).hostname or "none",
        "editor passwords": len(settings.edit_passwords) or "one generated",
    }
    return "; ".join(f"{name}: {value}" for name, value in facts.items())


def _folder(arena: Arena) -> str:
    with tempfile.TemporaryFile(dir=arena.folder):
        free = shutil.disk_usage(arena.folder).free
    if free < _LEAST_FREE_BYTES:
        raise ArenaError("Only {count} MB of the disk are free.", count=free // 10**6)
    return f"{arena.folder}, format {FORMAT}, {free / 10**9:.1f} GB free"


def _gold(arena: Arena) -> str:
    state = arena.gold.state()
    if state is None:
        return "None yet."
    versions = arena.gold.versions()
    for version in versions:
        arena.gold.get(version.version)
    draft = ", with a draft" if state.saved else ""
    return f"{len(state.active.rows)} questions{draft}; {len(versions)} archived versions"


def _runs(arena: Arena) -> str:
    runs = arena.runs.all()
    for run in runs:
        _verify(arena, run)
    return f"{len(runs)} runs; their figures agree with their grades"


def _verify(arena: Arena, run: Run) -> None:
    sheet, tally = arena.sheets.open(run), run.tally
    verdicts = [grade.verdict for grade in sheet.grades().values()]
    found = (len(sheet.cases()), verdicts.count(Verdict.CORRECT), verdicts.count(Verdict.WRONG))
    if (
        run.judge != MIGRATED
        and run.status is not Status.RUNNING
        and found != (tally.answered, tally.correct, tally.wrong)
    ):
        raise ArenaError("The files of run {run} disagree. Restore them from a backup.", run=run.id)


def _human_work(arena: Arena) -> str:
    return f"{len(arena.overrides.standing())} verdicts"
