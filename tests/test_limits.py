"""Each stated limit is refused by name, in a process that may use little memory."""

import sys
import zipfile

import pytest

from src.formats import MAX_QUESTIONS, MAX_UPLOAD_BYTES, write_table
from tests.team import gold_rows

MEMORY = 600 * 2**20


def oversized(path):
    with path.open("wb") as file:
        file.truncate(MAX_UPLOAD_BYTES + 1)


def too_many(path):
    path.write_text("question,answer\n" + "q,a\n" * (MAX_QUESTIONS + 1))


def too_deep(path):
    path.write_text('{"question": "q", "answer": "a", "x": ' + "[" * 100_000 + "]" * 100_000 + "}")


def swelling(path):
    path.write_bytes(write_table(gold_rows(1), ".xlsx"))
    with (
        zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/worksheets/sheet2.xml", "w") as sheet,
    ):
        for _ in range(MEMORY // 2**20):
            sheet.write(b" " * 2**20)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
@pytest.mark.parametrize(
    ("make", "named"),
    [(oversized, "200 MB"), (too_many, "100,000"), (too_deep, "64 levels"), (swelling, "Unpacked")],
)
def test_a_file_past_a_limit_is_refused_by_name(team, make, named):
    import resource

    make(team.folder / "file")
    team.set(OPENBLAS_NUM_THREADS="1")  # Each of its threads reserves address space.
    with team.process("gold", "import", "file") as process:
        resource.prlimit(process.pid, resource.RLIMIT_AS, (MEMORY, MEMORY))
        _, said = process.communicate()
    assert (process.returncode, named in said.decode()) == (2, True), said
    assert not team.gold_path.exists()
