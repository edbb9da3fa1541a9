"""A name for the rules as they stand, so that runs under different rules never share a board."""

import re
from functools import cache
from hashlib import md5

# Python's own `ast` and `tokenize` give different output from one version to the next.
# A docstring opens a file or follows a colon; word lists in triple quotes do neither.
_PROSE = re.compile(r'(?m)(?:\A|(?<=:\n)) *"{3}(?:(?!"{3})[\s\S])*"{3}$|^ *#.*')


def rules_fingerprint() -> str:
    return package_fingerprint(__package__)


@cache
def package_fingerprint(package: str) -> str:
    """The md5 of a package's code, less its docstrings, comment lines and blank lines."""
    from importlib.resources import files  # Slower to import than the whole judge.

    modules = sorted(files(package).iterdir(), key=lambda module: module.name)
    return fingerprint_of(*(m.read_text("utf-8") for m in modules if m.name.endswith(".py")))


def fingerprint_of(*sources: str) -> str:
    lines = (line for source in sources for line in _PROSE.sub("", source).split("\n"))
    return md5("\n".join(filter(str.strip, lines)).encode(), usedforsecurity=False).hexdigest()
