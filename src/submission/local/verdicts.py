"""The verdict of the rules and the model together."""

from dataclasses import dataclass, replace

from ...records import Case, Opinion
from ..builtin import judge_by_rules
from .reading import Reader

NAME = "local"


@dataclass(frozen=True, slots=True)
class Assessment:
    opinion: Opinion


def assess(case: Case, read: Reader) -> Assessment:
    return Assessment(replace(judge_by_rules(case), judge=NAME))
