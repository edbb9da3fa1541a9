"""A run's audit: its report, and the blind labelling."""

from ...audits import NO_VOTES, Votes
from ...operations import audit_reports, auditing
from ...operations.verdicts import judged_sheet
from ...records import Json, Verdict
from ...sheets import Sheet
from ..actions import Visitor, action
from ..cards import answer_card, gold_card, passages_card, rubric_card
from ..visits import Access, Visit
from .review import PAGE_SIZE


@action(Access.DETAILS)
def audit_report(visit: Visitor, *, run: str) -> Json:
    stored = visit.arena.runs.get(run)
    return audit_reports.report(visit.arena, stored) | {
        "name": stored.name,
        "answered": stored.tally.answered,
        "usual_size": auditing.USUAL_SIZE,
    }


@action(Access.DETAILS)
def draw_sample(visit: Visitor, *, run: str, size: int) -> None:
    auditing.draw(visit.arena, visit.arena.runs.get(run), size=size, author=visit.user.name)


@action(Access.DETAILS)
def blind_queue(visit: Visitor, *, run: str, mode: str = "") -> Json:
    """The ids to label: by default those nobody has, else for a `second` opinion or to `settle`."""
    sheet, votes = judged_sheet(visit.arena, visit.arena.runs.get(run)), visit.arena.audits.votes()

    def is_wanted(cast: Votes) -> bool:
        if mode == "settle":
            return cast.differ and not cast.settled
        return visit.user.name not in cast.by_author if mode == "second" else not cast.counted

    sampled = auditing.sample_of(visit.arena, sheet.run).drawn_at
    pool = sheet.marks if mode == "settle" else (id_ for id_ in sampled if id_ in sheet.marks)
    ids = [id_ for id_ in pool if is_wanted(votes.get(sheet.marks[id_].key, NO_VOTES))]
    return {
        "name": sheet.run.name,
        "ids": ids,
        "page_size": PAGE_SIZE,
        "rubric": rubric_card(sheet.run),
    }


@action(Access.DETAILS)
def blind_cards(visit: Visitor, *, run: str, ids: list[str], mode: str = "") -> list[Json]:
    sheet = judged_sheet(visit.arena, visit.arena.runs.get(run))
    return [_blind_card(visit, sheet, id_, settling=mode == "settle") for id_ in ids[:PAGE_SIZE]]


def _blind_card(visit: Visit, sheet: Sheet, id_: str, *, settling: bool) -> Json:
    """Nothing here derives from a verdict, nor, unless settling, from another person's label."""
    mark = sheet.mark(id_)
    row, cast = sheet.gold.by_id[id_], visit.arena.audits.votes().get(mark.key, NO_VOTES)
    others = cast.by_author.values() if settling else ()
    return {
        "id": id_,
        "run": sheet.run.id,
        "gold": gold_card(row),
        # Whether the right source was cited would hint at a verdict, and is not what is judged.
        "answer": answer_card(row, sheet.answer(mark)) | {"sources": [], "passages": 0},
        "passages": passages_card(sheet.run, sheet.answer(mark)),
        "votes": [
            {"author": vote.author, "label": vote.label, "score": vote.score} for vote in others
        ],
    }


@action(Access.DETAILS)
def save_label(
    visit: Visitor,
    *,
    run: str,
    item: str,
    label: Verdict | int | None,
    action: str,
    settles: bool = False,
    given_by: str = "",
) -> None:
    sheet, author = visit.arena.sheet(run), visit.author(given_by)
    auditing.label(
        visit.arena, sheet, [(item, label)], author=author, settles=settles, action=action
    )


@action(Access.DETAILS)
def import_labels(visit: Visitor, *, run: str, token: str, columns: dict[str, str]) -> Json:
    upload, stored = visit.uploads.get(token, columns), visit.arena.runs.get(run)
    return auditing.label_from_file(visit.arena, stored, upload, author=visit.user.name)
