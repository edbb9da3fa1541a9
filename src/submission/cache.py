"""Replies that were paid for once, kept by the md5 of their request.

The file is an append-only log, `{"key": md5, "reply": text}` a line. Only the place of each line
is held in memory, and a line is parsed when it is asked for, so a large cache opens quickly.
"""

import threading
from pathlib import Path

import orjson

from .. import files

_KEY = slice(len(b'{"key":"'), len(b'{"key":"') + 32)


class ReplyCache:
    """Safe for threads, and for processes that share the folder."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "replies.jsonl"
        self._scanning = threading.Lock()
        self._offsets: dict[bytes, int] = {}
        self._scanned = 0
        self._stamp: tuple[int, int, int] | None = None

    def refresh(self) -> None:
        """Find the lines added since the last look. The first look reads the whole file."""
        with self._scanning:
            current, before = files.stamp(self._path), self._stamp
            if current == before:
                return
            if not (current and before and current[0] == before[0] and current[1] > before[1]):
                self._offsets, self._scanned = {}, 0
            if current:
                self._scan()
            self._stamp = current

    def get(self, key: str) -> str | None:
        """The reply as of the last `refresh`. A damaged line is a miss."""
        offset = self._offsets.get(key.encode())
        if offset is None:
            return None
        try:
            with self._path.open("rb") as file:
                file.seek(offset)
                entry = orjson.loads(file.readline())
            reply = entry["reply"] if entry["key"] == key else None
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None
        return reply if isinstance(reply, str) else None

    def put(self, key: str, reply: str) -> None:
        """One appending write. Unlike `files.append` it takes no lock, which would cost more than
        the write and could stall the event loop; at worst a line is damaged and asked for again.
        """
        line = files.json_lines([{"key": key, "reply": reply}])
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._path.open("a+b", buffering=0) as file:
            file.seek(max(file.tell() - 1, 0))
            whole = file.read(1) in (b"", b"\n")
            file.write(line if whole else b"\n" + line)

    def _scan(self) -> None:
        offsets, offset = self._offsets, self._scanned
        with self._path.open("rb", buffering=1 << 16) as file:
            file.seek(offset)
            for line in file:
                if not line.endswith(b"\n"):
                    break  # Still being written.
                offsets[line[_KEY]] = offset
                offset += len(line)
        self._scanned = offset
