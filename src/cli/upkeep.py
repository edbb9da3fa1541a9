"""Commands that look after an installation."""

from argparse import Namespace
from dataclasses import asdict

from ..arena import Arena
from ..operations import doctor as checks
from . import terminal
from .command import Exit, Result, command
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
