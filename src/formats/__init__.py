"""The one place that reads and writes users' files."""

import csv
import io
from collections.abc import Mapping, Sequence
from typing import Any

import orjson

from ..errors import ArenaError
from ..files import json_lines
from ..records import Answer, GoldRow, Source, Verdict
from .upload import MAX_QUESTIONS, MAX_UPLOAD_BYTES, Parsed, Upload, too_large

__all__ = [
    "MAX_QUESTIONS",
    "MAX_UPLOAD_BYTES",
    "AmbiguousColumns",
    "Parsed",
    "Upload",
    "holds_gold_and_answers",
    "read_answers",
    "read_gold",
    "read_labels",
    "too_large",
    "write_table",
]


class AmbiguousColumns(ArenaError):
    field: str
    candidates: tuple[str, ...]


def _rows(upload: Upload) -> list[dict[str, Any]]:
    try:
        return [orjson.loads(line) for line in upload.content.splitlines() if line.strip()]
    except orjson.JSONDecodeError as error:
        raise ArenaError("The file is not valid JSON Lines.") from error


def read_gold(upload: Upload) -> Parsed[GoldRow]:
    rows = [GoldRow.from_json({"context": "", **r, "id": str(r["id"])}) for r in _rows(upload)]
    return Parsed(rows, {name: name for name in ("id", "question", "answer")})


def read_answers(upload: Upload, gold: Sequence[GoldRow]) -> Parsed[Answer]:
    rows = [
        Answer(
            str(row["id"]),
            "" if row["answer"] is None else str(row["answer"]),
            tuple(
                Source(url=s) if isinstance(s, str) else Source(**s) for s in row.get("sources", ())
            ),
            tuple(row.get("contexts", ())),
        )
        for row in _rows(upload)
    ]
    return Parsed(rows, {"id": "id", "answer": "answer"})


def read_labels(upload: Upload, gold: Sequence[GoldRow]) -> Parsed[tuple[str, Verdict]]:
    rows = [(str(row["id"]), Verdict(row["label"])) for row in _rows(upload)]
    return Parsed(rows, {"id": "id", "label": "label"})


def holds_gold_and_answers(upload: Upload) -> bool:
    return False


def write_table(rows: Sequence[Mapping[str, Any]], suffix: str) -> bytes:
    if suffix != ".csv":
        return json_lines(rows)
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(name for row in rows for name in row)))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode("utf-8-sig")
