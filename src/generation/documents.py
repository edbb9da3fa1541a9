"""Markdown documents from a folder, a file or a ZIP archive. Nothing is unpacked to disk."""

import io
import lzma
import os
import zipfile
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ..errors import ArenaError
from ..formats import MAX_UPLOAD_BYTES, Upload
from ..formats.limits import MEGABYTE
from ..formats.reading import read_text

_SUFFIXES = (".md", ".markdown", ".mdx")
_UTF8_NAME_FLAG = 0x800
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError)


@dataclass(frozen=True)
class Document:
    name: str
    """Its path within the folder or archive. Only ever a label."""
    text: str


def from_path(path: Path) -> list[Document]:
    if not path.is_dir():
        return from_upload(Upload.from_path(path))
    named = {_name(os.fsencode(file.relative_to(path))): file for file in path.rglob("*")}
    chosen = {name: file for name, file in named.items() if _is_markdown(name) and file.is_file()}
    _check_size(file.stat().st_size for file in chosen.values())
    return _documents((name, Upload.from_path(file).content) for name, file in chosen.items())


def from_upload(upload: Upload) -> list[Document]:
    if upload.content.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _documents(_unpacked(upload.content))
    is_markdown = upload.name.lower().endswith(_SUFFIXES)
    return _documents([(upload.name, upload.content)] if is_markdown else [])


def _unpacked(content: bytes) -> list[tuple[str, bytes]]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = [m for m in archive.infolist() if _is_markdown(_member_name(m))]
            _check_size(member.file_size for member in members)
            return [(_member_name(member), _content(archive, member)) for member in members]
    except (*_ZIP_FAULTS, RuntimeError) as error:
        raise ArenaError("The archive is damaged or has a password. Pack it again.") from error


def _content(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    # The stated size may be false, so it bounds the read; and only deflate obeys that bound.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ArenaError("The archive uses an unusual compression. Pack it as an ordinary ZIP.")
    with archive.open(member) as file:
        return file.read(member.file_size)


def _member_name(member: zipfile.ZipInfo) -> str:
    encoding = "utf-8" if member.flag_bits & _UTF8_NAME_FLAG else "cp437"
    return _name(member.filename.encode(encoding))


def _name(raw: bytes) -> str:
    try:
        name = raw.decode()
    except UnicodeDecodeError:
        name = raw.decode("cp866")  # What a Russian Windows writes into an archive.
    return name.replace("\\", "/")


def _is_markdown(name: str) -> bool:
    hidden = any(part.startswith((".", "__MACOSX")) for part in PurePosixPath(name).parts)
    return name.lower().endswith(_SUFFIXES) and not hidden


def _check_size(sizes: Iterable[int]) -> None:
    if sum(sizes) > MAX_UPLOAD_BYTES:
        raise ArenaError(
            "Together the documents are larger than the limit of {limit} MB.",
            limit=MAX_UPLOAD_BYTES // MEGABYTE,
        )


def _documents(contents: Iterable[tuple[str, bytes]]) -> list[Document]:
    documents = [Document(name, _decoded(name, content)) for name, content in sorted(contents)]
    if not documents:
        raise ArenaError("No Markdown was found. Give a .md file, or a folder or ZIP of them.")
    return documents


def _decoded(name: str, content: bytes) -> str:
    try:
        text = read_text(content) if content else ""
    except ArenaError as error:
        raise ArenaError("“{name}” cannot be read.", name=name, problems=[error.message]) from error
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
