"""Measures how far the builtin judge agrees with people: `python -m utils.benchmark_agreement`."""

import argparse
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from src.files import read_log
from src.records import Answer, Case, GoldRow, Verdict
from src.submission.builtin import judge_by_rules

Labelled = tuple[Case, Verdict]


def labelled(folder: Path) -> Iterator[Labelled]:
    gold = {row.id: row for row in read_log(folder / "gold.jsonl", GoldRow.from_json)}
    rows = read_log(folder / "judgments.jsonl", dict) or _labelled_runs(folder)
    for row in rows:
        yield Case(gold[row["id"]], Answer(row["id"], row["answer"] or "")), Verdict(row["label"])


def _labelled_runs(folder: Path) -> Iterator[dict[str, str]]:
    for run in sorted((folder / "runs").glob("*.jsonl")):
        labels = {row["id"]: row for row in read_log(folder / "labels" / run.name, dict)}
        yield from (row | labels[row["id"]] for row in read_log(run, dict) if row["id"] in labels)


def is_held_out(case: Case) -> bool:
    """The rules are tuned only on questions whose id has an even checksum."""
    return zlib.crc32(case.gold.id.encode()) % 2 == 1


def table_row(name: str, answers: Iterable[Labelled]) -> str:
    counts = Counter((judge_by_rules(case).verdict, label) for case, label in answers)
    classes = (Verdict.CORRECT, Verdict.WRONG)
    passes, false_passes, false_fails, fails = (counts[a, b] for a in classes for b in classes)
    decided = passes + false_passes + false_fails + fails
    agreed = (passes + fails) / decided
    ours, theirs = (passes + false_passes) / decided, (passes + false_fails) / decided
    chance = ours * theirs + (1 - ours) * (1 - theirs)
    return (
        f"| {name} | {counts.total()} | {decided / counts.total():.1%} | {agreed:.1%} "
        f"| {false_passes} of {passes + false_passes} | {false_fails} of {fails + false_fails} "
        f"| {(agreed - chance) / (1 - chance):.2f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds evouna-nq and nq301")
    data = parser.parse_args().data
    evouna, nq301 = (list(labelled(data / name)) for name in ("evouna-nq", "nq301"))
    if not (evouna and nq301):
        parser.error(f"{data} must hold evouna-nq and nq301")
    print("| Set | Answers | Decided | Agreement | False passes | False fails | Kappa |")
    print("|---|---|---|---|---|---|---|")
    print(table_row("evouna-nq, tuning half", (row for row in evouna if not is_held_out(row[0]))))
    print(table_row("evouna-nq, held-out half", (row for row in evouna if is_held_out(row[0]))))
    print(table_row("nq301", nq301))


if __name__ == "__main__":
    main()
