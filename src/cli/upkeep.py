"""Commands that look after an installation."""

from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from ..arena import Arena
from ..envs import Settings
from ..operations import doctor as checks
from ..operations import migrating
from . import terminal
from .command import Exit, Result, argument, bare_command, command
from .judging import finish


@command("doctor")
def doctor(arena: Arena, args: Namespace) -> Result:
    """Check the settings and the data folder, and make one real call to each judge."""
    local = checks.check_folder(arena)
    findings = local + finish(arena, checks.check_judges(arena))
    healthy = all(finding.ok for finding in findings)
    failure = Exit.UNTRUSTED if all(finding.ok for finding in local) else Exit.BAD_INPUT

    def show() -> None:
        for finding in findings:
            terminal.say(f"{'ok' if finding.ok else 'FAILED':6} {finding.name}: {finding.detail}")

    data = {"ok": healthy, "checks": [asdict(finding) for finding in findings]}
    return Result(data, show, Exit.DONE if healthy else failure)


@bare_command("migrate", argument("folder", metavar="OLD_DIR", type=Path))
def migrate(settings: Settings, args: Namespace) -> Result:
    """Bring over the gold, runs and overrides of an MO Rag Evaluation installation."""
    source = migrating.check_source(args.folder, settings)
    report = migrating.migrate(Arena(settings), source)
    for line in (*report.notes, *(f"Not read: {problem}" for problem in report.unread)):
        terminal.note(line)
    said = (
        f"Added {report.runs} runs ({report.without_details} with figures only), "
        f"{report.versions} gold versions and {report.overrides} overrides."
    )
    return Result(asdict(report), lambda: terminal.say(said))
