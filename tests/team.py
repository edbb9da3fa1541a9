"""A team's arena for tests, worked through the real command line and the real server."""

import io
import json
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

import httpx

from src.arena import Arena
from src.cli.main import main
from src.envs import Settings

ROOT = Path(__file__).parents[1]
PASSWORD = "пароль-editor"
SUBMIT_PASSWORD = "submitter"


def gold_rows(count=10):
    return [
        {
            "id": f"q{n}",
            "question": f"Какой код у склада №{n}?",
            "answer": f"secret-{n}-code",
            "context": f"Раздел: склады\nИсточник: https://wiki.example.com/store/{n}",
            "tags": ["even" if n % 2 == 0 else "odd"],
        }
        for n in range(count)
    ]


def answer_rows(right, count=10):
    """Answers to the first `count` questions. Those in `right` are correct and hit the link."""
    return [
        {
            "id": f"q{n}",
            "answer": f"Код: **secret-{n}-code**" if n in right else f"Не тот код ({n})",
            "sources": [f"https://wiki.example.com/store/{n if n in right else 'other'}"],
        }
        for n in range(count)
    ]


def read_rows(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return result


def client(url, password=PASSWORD):
    headers = {"Authorization": f"Bearer {password}".encode()} if password else {}
    return httpx.Client(base_url=url, headers=headers, trust_env=False, verify=False)


def act(http, name, /, **arguments):
    """Call a page action as the browser does."""
    body = {"session_hash": "s", "component_id": http.get("/config").json()["components"][0]["id"]}
    body |= {"fn_name": f"arena_{name}", "data": arguments}
    return http.post("/gradio_api/component_server/", json=body).raise_for_status().json()


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


class Team:
    def __init__(self, folder, provider, monkeypatch):
        self.folder, self.provider, self._monkeypatch = folder, provider, monkeypatch
        self.data = folder / "data"
        self.gold_path = self.data / "gold" / "answers_gold.jsonl"
        self.set(JUDGE_BASE_URL=provider.url, EVAL_MODEL="first", SECONDARY_MODEL="second")
        self.set(EDIT_PASSWORDS=PASSWORD, SUBMIT_PASSWORDS=SUBMIT_PASSWORD)

    def set(self, **settings):
        for name, value in settings.items():
            self._monkeypatch.setenv(name, value)

    def open(self):
        return Arena(Settings.load())

    def file(self, name, rows):
        path = self.folder / name
        lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        path.write_text("".join(lines), encoding="utf-8")
        return path

    def run(self, *words):
        out, err = io.StringIO(), io.StringIO()
        # On a thread of its own, since a browser test's thread already has an event loop.
        with redirect_stdout(out), redirect_stderr(err), ThreadPoolExecutor(1) as thread:
            code = thread.submit(main, list(map(str, words))).result()
        return Outcome(code, out.getvalue(), err.getvalue())

    def json(self, *words, code=0):
        outcome = self.run(*words, "--json")
        assert outcome.code == code, outcome.err
        return json.loads(outcome.out)

    def refused(self, *words):
        outcome = self.run(*words)
        assert outcome.code == 2, outcome
        return outcome.err

    def import_gold(self, rows=None, *options):
        return self.json("gold", "import", self.file("gold.jsonl", rows or gold_rows()), *options)

    def judge(self, name, right, *options, count=10, code=0):
        path = self.file(f"{name}.jsonl", answer_rows(right, count))
        return self.json("judge", path, *options, code=code)

    def items(self, run):
        return {item["id"]: item for item in self.json("show", run)["items"]}

    def board(self, *options):
        return [(run["place"], run["name"]) for run in self.json("leaderboard", *options)["runs"]]

    @contextmanager
    def process(self, *words, **options):
        """A command as a process of its own, killed at the end of the block."""
        command = [sys.executable, "-m", "src.cli.main", *map(str, words)]
        env = os.environ | {"PYTHONPATH": str(ROOT)}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, env=env, **pipes, **options) as process:
            try:
                yield process
            finally:
                process.kill()

    @contextmanager
    def serving(self):
        from src.web.logins import Logins
        from src.web.server import create_server, listen

        arena = self.open()
        server = create_server(arena, Logins(arena.settings))
        with listen("127.0.0.1", 0) as listener:
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            try:
                until(lambda: server.started)
                yield f"http://127.0.0.1:{listener.getsockname()[1]}"
            finally:
                server.should_exit = True
                thread.join()
