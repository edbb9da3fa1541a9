"""Install into `.venv` from the lock files, then run the tests or a `rag-arena` command.

    python3 utils/bootstrap.py demo     or any other command, with its options
    python3 utils/bootstrap.py test     ruff, mypy, import rules, then pytest with any options

It needs nothing but Python 3.11 or later.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")


def run(*command: object, **options: object) -> None:
    if code := subprocess.call([str(word) for word in command], **options):
        sys.exit(code)


def install(lock: Path) -> None:
    wanted = hashlib.sha256(lock.read_bytes() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    receipt = VENV / f"installed-{wanted[:16]}"
    if receipt.exists():
        return
    print(f"Installing from {lock.relative_to(ROOT)} into {VENV} ...", file=sys.stderr)
    if not (VENV / "pyvenv.cfg").exists():
        venv.create(VENV, with_pip=True)
    for stale in VENV.glob("installed-*"):
        stale.unlink()
    pip = [BIN / "python", "-m", "pip", "install", "--quiet", "--no-deps"]
    run(*pip, "--requirement", lock)
    run(*pip, "--editable", ROOT)
    run(BIN / "python", "-m", "compileall", "-q", ROOT / "src")  # As pip does for the libraries.
    receipt.touch()


def install_browser() -> None:
    if os.environ.get("CHROMIUM") or shutil.which("chromium"):
        return
    # Debian packages Chromium. Elsewhere, Playwright fetches a build of its own.
    release = Path("/etc/os-release")
    if release.exists() and "ID=debian" in release.read_text().split() and os.geteuid() == 0:
        run("apt-get", "update", "-qq")
        run("apt-get", "install", "-qq", "--yes", "--no-install-recommends", "chromium")
    else:
        run(BIN / "playwright", "install", "--with-deps", "chromium")


def test(options: list[str]) -> None:
    install(ROOT / "tests" / "requirements.lock.txt")
    install_browser()
    for check in (
        ["ruff", "check"],
        ["ruff", "format", "--check"],
        ["mypy"],
        ["lint-imports", "--no-logo"],
    ):
        run(BIN / check[0], *check[1:], cwd=ROOT)
    run(BIN / "pytest", "--numprocesses=auto", "--maxprocesses=4", *options, cwd=ROOT)


def main(words: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036  (this script is what an older Python would run)
        sys.exit("RAG Arena needs Python 3.11 or later.")
    if words[:1] == ["test"]:
        test(words[1:])
    else:
        install(ROOT / "requirements.lock.txt")
        os.execv(BIN / "rag-arena", ["rag-arena", *(words or ["--help"])])


if __name__ == "__main__":
    main(sys.argv[1:])
