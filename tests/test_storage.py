"""What a crash, damage or a second writer does to the logs."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from src import files
from src.errors import ArenaError
from src.operations import verdicts
from src.overrides import is_disputed
from src.records import Verdict

ROWS = [{"n": n, "text": "Ёлка\u2028№5"} for n in range(3)]
WHOLE = files.json_lines(ROWS)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(cut=st.integers(0, len(WHOLE)))
def test_a_log_cut_anywhere_keeps_its_whole_rows_and_takes_new_ones(tmp_path_factory, cut):
    path = tmp_path_factory.mktemp("log") / "log.jsonl"
    path.write_bytes(WHOLE[:cut])
    reader = files.LogReader(path)
    kept = ROWS[: WHOLE[:cut].count(b"}")]
    assert reader.read(dict)[0] == kept
    files.append(path, [{"n": 9}], sync=False)
    fresh, replaced = reader.read(dict)
    assert (fresh if replaced else kept + fresh) == files.read_log(path, dict) == [*kept, {"n": 9}]


def test_a_torn_line_is_set_aside_and_not_thrown_away(tmp_path):
    path = tmp_path / "log.jsonl"
    path.write_bytes(WHOLE + b'{"n": 3, "te')
    files.append(path, [{"n": 9}])
    assert (tmp_path / "log.jsonl.torn").read_bytes() == b'{"n": 3, "te\n'


def test_damaged_human_verdicts_are_reported_and_never_skipped(ready):
    ready.judge("a", [1])
    for id_ in ("q0", "q1"):
        ready.json("override", "a", id_, "wrong")
    path = ready.data / "human" / "verdicts.jsonl"
    damaged = b"x" + path.read_bytes()
    path.write_bytes(damaged)
    assert "line 1" in ready.refused("show", "a")
    ready.refused("override", "a", "q2", "wrong")
    assert path.read_bytes() == damaged


def test_a_damaged_index_of_a_run_is_made_again(ready):
    run = ready.judge("a", [1])
    items = ready.items("a")
    (ready.data / "runs" / run["id"] / "marks.json").write_text("{")
    assert ready.items("a") == items


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path):
    def content():
        yield b"half"
        raise ArenaError("disk")

    path = tmp_path / "file"
    files.write(path, b"old")
    with pytest.raises(ArenaError):
        files.write(path, content())
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], b"old")


def test_writers_at_once_lose_no_verdict(ready):
    ready.judge("a", [1])

    def review(author):
        arena = ready.open()
        for n in range(10):
            verdicts.override(arena, arena.sheet("a"), f"q{n}", Verdict.WRONG, author=author)

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(review, "wxyz"))
    arena = ready.open()
    for mark in arena.sheet("a").marks.values():
        assert sorted(entry.author for entry in arena.overrides.history(mark.key)) == list("wxyz")


def test_a_verdict_sent_twice_is_saved_once_and_undo_brings_back_the_one_before(ready):
    ready.judge("a", [1])
    arena = ready.open()
    sheet = arena.sheet("a")
    key = verdicts.override(arena, sheet, "q0", Verdict.CORRECT, author="anna").key
    for _ in range(2):
        verdicts.override(arena, sheet, "q0", Verdict.WRONG, author="boris", action="b1")
    history = arena.overrides.history(key)
    assert ([entry.author for entry in history], is_disputed(history)) == (["anna", "boris"], True)
    verdicts.override(arena, sheet, "q0", None, author="boris", undoes="b1")
    assert ready.open().overrides.standing() == {key: Verdict.CORRECT}
