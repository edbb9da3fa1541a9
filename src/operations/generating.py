"""From documents to questions: for a file, or for people to decide on."""

import asyncio
import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path

from .. import files
from ..arena import Arena
from ..errors import ArenaError
from ..formats import write_table
from ..generation.documents import Document
from ..generation.orders import Order
from ..generation.plan import Plan
from ..generation.questions import Harvest, write_questions
from ..generation.vetting import UNANSWERABLE
from ..generation.writer import choose_writer
from ..records import Json
from . import candidates


def plan(arena: Arena, documents: Sequence[Document], order: Order) -> Plan:
    return Plan.of(documents, order, choose_writer(arena.settings, arena.judges.asker, order))


def preview(plan: Plan) -> Json:
    return {
        "model": plan.writer.model,
        "documents": len({section.document for section in plan.sections}),
        "sections": len(plan.sections),
        "calls": plan.calls_needed(),
    }


def describe(harvest: Harvest) -> Json:
    return {
        "questions": len(harvest.rows),
        "unanswerable": sum(UNANSWERABLE in row.tags for row in harvest.rows),
        "dropped": {flaw.value: count for flaw, count in harvest.dropped.most_common()},
        "errors": len(harvest.failures),
        "calls": harvest.calls,
        "cost_usd": harvest.cost_usd,
    }


def shortfall(harvest: Harvest) -> ArenaError | None:
    """Why the harvest is not all that the plan could have given."""
    if harvest.stop:
        return harvest.stop
    if harvest.failures:
        return ArenaError(
            "Calls that failed: {count} ({cause}). Start again to repeat only those.",
            count=len(harvest.failures),
            cause=harvest.failures[0],
        )
    if not harvest.rows:
        return ArenaError("The model wrote no question that passed the checks. Try another model.")
    return None


async def propose(arena: Arena, plan: Plan, *, on_step: Callable[[], None]) -> None:
    """Write the questions and put them before people. Even a part of them is kept."""
    harvest = await write_questions(plan, on_step=on_step)
    added = await asyncio.to_thread(candidates.add, arena, harvest.rows)
    if error := shortfall(harvest):
        raise error
    if not added:
        raise ArenaError("Every question written is in the list or in the gold already.")


def check_output(arena: Arena, path: Path, *, force: bool) -> None:
    """Refuse a file that may hold somebody's work: any but our own output, unedited."""
    write_table([], path.suffix)
    if path.is_dir():
        raise ArenaError("{path} is a folder, not a file.", path=path)
    if force or not path.is_file() or not (content := path.read_bytes()):
        return
    if _fingerprint(content) not in files.read_log(_outputs(arena), lambda row: row["sha256"]):
        raise ArenaError(
            "{path} was edited, or is not from this command. Choose another file, or add --force.",
            path=path,
        )


def as_output(arena: Arena, harvest: Harvest, suffix: str) -> bytes:
    """The gold file's content, noted so that `check_output` will know it."""
    content = write_table([row.to_json() for row in harvest.rows], suffix)
    with files.lock(_outputs(arena)):
        files.append(_outputs(arena), [{"sha256": _fingerprint(content)}])
    return content


def _outputs(arena: Arena) -> Path:
    return arena.folder / "generated" / "outputs.jsonl"


def _fingerprint(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
