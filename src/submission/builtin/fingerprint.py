"""A name for the rules as they stand, so that runs under different rules never share a board."""

import re
from functools import cache
from hashlib import md5

# Python's own `ast` and `tokenize` give different output from one version to the next.
_PROSE = re.compile(r'(?ms)^ *(?:""".*?"""|#[^\n]*)$')


@cache
def rules_fingerprint() -> str:
    """The md5 of this package's code, less its docstrings, comment lines and blank lines."""
    from importlib.resources import files  # Slower to import than the whole judge.

    modules = sorted(files(__package__).iterdir(), key=lambda module: module.name)
    return fingerprint_of(
        "\n".join(m.read_text("utf-8") for m in modules if m.name.endswith(".py"))
    )


def fingerprint_of(source: str) -> str:
    code = "\n".join(filter(str.strip, _PROSE.sub("", source).split("\n")))
    return md5(code.encode(), usedforsecurity=False).hexdigest()
