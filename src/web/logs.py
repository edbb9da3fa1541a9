"""The server's log: one line an event, on stderr."""

import logging
import time
import traceback
from pathlib import Path

from ..errors import ArenaError

_FRAMES = 4


class OneLine(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        moment = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(record.created))
        error = record.exc_info and record.exc_info[1]
        text = record.getMessage().strip() + (f": {_cause(error)}" if error else "")
        return f"{moment} {record.levelname} {' '.join(text.splitlines())}"


def _cause(error: BaseException) -> str:
    """What broke and where. An exception's own text is left out, since it may quote the gold."""
    if isinstance(error, ArenaError):
        path = error.message.values.get("path")
        return error.message.template + (f" ({path})" if path else "")
    if isinstance(error, OSError) and error.errno:
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)[-_FRAMES:]
    places = " < ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames[::-1])
    return f"{type(error).__name__} at {places}"


def to_stderr() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(OneLine())
    logging.basicConfig(handlers=[handler])
    logging.getLogger(__name__.partition(".")[0]).setLevel(logging.INFO)
