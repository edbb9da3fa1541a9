"""One request of a logged-in user: what it may do, and what it works on."""

import secrets
import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto

from cachetools import TTLCache
from starlette.requests import Request

from ..arena import Arena
from ..errors import ArenaError, GoldFault, NotFound
from ..formats import MAX_UPLOAD_BYTES, Upload, too_large
from ..jobs import Jobs
from .logins import MAX_NAME_LENGTH, Role, User

_UPLOAD_SECONDS = 3600


class Access(Enum):
    """What an action or a route gives away or changes."""

    SUBMIT = auto()
    """Public questions, figures, and submitting: for every password."""
    VERDICTS = auto()
    """Which questions a run passed, as CI needs: for every password, unless SHOW_DETAILS is off."""
    EDIT = auto()
    """Changes that show no single question: for editors."""
    DETAILS = auto()
    """Anything about a single question: for editors, unless SHOW_DETAILS is off."""


class Forbidden(ArenaError):
    """The user's role or the settings rule this out."""


class Uploads:
    """Files that wait in memory between their check and their use. None is ever served."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiting: TTLCache[str, Upload] = TTLCache(
            MAX_UPLOAD_BYTES + 1, _UPLOAD_SECONDS, getsizeof=lambda file: len(file.content) + 1
        )

    def hold(self, upload: Upload) -> str:
        token = secrets.token_urlsafe()
        with self._lock:
            self._waiting[token] = upload
        return token

    def get(self, token: str, columns: Mapping[str, str]) -> Upload:
        with self._lock:
            upload = self._waiting.get(token)
        if upload is None:
            raise NotFound("The uploaded file has expired. Choose it again.")
        return replace(upload, columns=columns)

    def drop(self, token: str) -> None:
        with self._lock:
            self._waiting.pop(token, None)


@dataclass(frozen=True)
class Site:
    arena: Arena
    jobs: Jobs
    uploads: Uploads

    def visit(self, request: Request, access: Access) -> "Visit":
        visit = Visit(self.arena, self.jobs, self.uploads, request.state.user)
        if visit.may(access):
            return visit
        if visit.user.role is Role.EDITOR or access is Access.VERDICTS:
            raise Forbidden("Pages of single questions are turned off (SHOW_DETAILS).")
        raise Forbidden("This password may only submit answers and see the leaderboard.")


@dataclass(frozen=True)
class Visit:
    arena: Arena
    jobs: Jobs
    uploads: Uploads
    user: User

    def author(self, given_by: str) -> str:
        """Work that waited in a browser is that of whoever did it, not of the next to log in."""
        return given_by[:MAX_NAME_LENGTH] or self.user.name

    def may(self, access: Access) -> bool:
        needs_editor = access in (Access.EDIT, Access.DETAILS)
        needs_details = access in (Access.VERDICTS, Access.DETAILS)
        if needs_editor and self.user.role is not Role.EDITOR:
            return False
        return self.arena.settings.show_details or not needs_details


def fit_for(user: User, error: ArenaError) -> ArenaError:
    """The error as this user may read it."""
    if isinstance(error, GoldFault) and user.role is not Role.EDITOR:
        return ArenaError("The gold file cannot be read. Tell an editor.")
    return error


async def receive_upload(request: Request) -> bytes:
    """The request's body, refused as soon as it is known to be too large."""
    if int(request.headers.get("content-length", 0)) > MAX_UPLOAD_BYTES:
        raise too_large()
    chunks, size = [], 0
    async for chunk in request.stream():
        size += len(chunk)
        if size > MAX_UPLOAD_BYTES:
            raise too_large()
        chunks.append(chunk)
    return b"".join(chunks)
