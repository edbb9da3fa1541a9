"""The HTTP API, and the files that pages send and fetch."""

import asyncio
from collections.abc import Callable
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, FastAPI, Request
from fastapi.responses import FileResponse, JSONResponse, Response

from ..errors import ArenaError, Conflict, NotFound, in_english
from ..formats import write_table
from ..gold_versioning import ACTIVE
from ..operations import boards, submissions
from ..operations.review import Review
from ..records import Json
from .actions import describe_error, storage_error
from .visits import Access, Forbidden, Site, Visit, receive_upload

_STATUS: dict[type[ArenaError], int] = {Forbidden: 403, NotFound: 404, Conflict: 409}


def _visit(access: Access) -> Callable[[Request], Visit]:
    def enter(request: Request) -> Visit:
        site: Site = request.app.state.site
        return site.visit(request, access)

    return enter


Anyone = Annotated[Visit, Depends(_visit(Access.SUBMIT))]
Reviewer = Annotated[Visit, Depends(_visit(Access.DETAILS))]
TableFormat = Literal["jsonl", "csv", "xlsx"]

routes = APIRouter(prefix="/api")


def add_to(app: FastAPI) -> None:
    app.include_router(routes)

    @app.get("/healthz", summary="Say that the server is up; needs no password")
    async def health() -> Json:
        return {"status": "ok"}

    @app.exception_handler(ArenaError)
    def refuse(_: Request, error: ArenaError) -> Response:
        body = {"error": str(error), "detail": describe_error(error)}
        return JSONResponse(body, _STATUS.get(type(error), 400))

    @app.exception_handler(OSError)
    def fail(_: Request, error: OSError) -> Response:
        return JSONResponse({"error": str(storage_error(error))}, 507)


def reply(result: Json) -> Response:
    return Response(in_english(result), media_type="application/json")


def attachment(content: bytes, name: str) -> Response:
    """A download. `name` is ours, never a user's text."""
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    kind = "application/x-ndjson" if name.endswith(".jsonl") else "application/octet-stream"
    return Response(content, media_type=kind, headers=headers)


@routes.get("/questions")
def questions(visit: Anyone) -> Response:
    """The ids and questions of the active gold, as JSON Lines."""
    return attachment(visit.arena.gold.get().public_questions(), "questions_public.jsonl")


@routes.get("/documents")
def documents(visit: Anyone) -> Response:
    """The archive of source documents, if there is one."""
    path = visit.arena.settings.documents_zip
    if not path.is_file():
        raise NotFound("There is no archive of documents.")
    return FileResponse(path, filename="documents.zip")


@routes.post("/uploads", include_in_schema=False)
async def hold_upload(visit: Anyone, request: Request, name: str = "") -> Json:
    return {"token": visit.uploads.hold(await receive_upload(request, name))}


@routes.post("/runs")
async def submit(
    visit: Anyone, request: Request, name: str = "", gold: str = ACTIVE, secondary: bool = False
) -> Json:
    """Check the answer file in the body and start judging it. Returns at once with the run's id."""
    upload = await receive_upload(request, "")

    def start() -> Json:
        submission = submissions.check(
            visit.arena, upload, name=name, gold_version=gold, secondary=secondary
        )
        preview = submissions.preview(visit.arena, submission)
        claim = submissions.start(visit.arena, submission, author=visit.user.name)
        visit.jobs.start(claim)
        return {"id": claim.run.id, **preview}

    return await asyncio.to_thread(start)


@routes.get("/runs/{run}")
def run_figures(visit: Anyone, run: str) -> Response:
    """A run's figures and its status: running, done, failed or cancelled."""
    return reply(boards.describe(visit.arena.runs.get(run)))


@routes.get("/runs/{run}/items")
def run_items(visit: Reviewer, run: str) -> Response:
    """The verdict and reason for each answer of a run."""
    return reply({"items": Review(visit.arena, visit.arena.sheet(run)).items()})


@routes.get("/leaderboard")
def leaderboard(visit: Anyone, all: bool = False, human: bool = False) -> Response:  # noqa: A002
    """The current board, or with `all` every board; with `human`, people's verdicts count."""
    return reply(boards.leaderboard(visit.arena, every_board=all, human=human))


@routes.get("/export/gold.{kind}")
def export_gold(visit: Reviewer, kind: TableFormat, version: str = ACTIVE) -> Response:
    """The gold as a file."""
    rows = [row.to_json() for row in visit.arena.gold.get(version).rows]
    return attachment(write_table(rows, f".{kind}"), f"gold.{kind}")
