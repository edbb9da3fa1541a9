"""Settings: the only reader of the environment and of `.env`."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import urlsplit

from dotenv import dotenv_values

from .errors import ArenaError

OPENROUTER_URL = "https://openrouter.ai/api/v1"
BUILTIN_JUDGE = "builtin"
LOCAL_JUDGE = "local"
SERVERLESS_JUDGES = frozenset({BUILTIN_JUDGE, LOCAL_JUDGE})
DEFAULT_MODEL = "deepseek/deepseek-v4.1-flash"
DEFAULT_SECONDARY_MODEL = "minimax/minimax-m3.1-flash"

_SWITCHES = {"1": True, "true": True, "yes": True, "on": True}
_SWITCHES |= {"0": False, "false": False, "no": False, "off": False}


@dataclass(frozen=True)
class Settings:
    data: Path
    gold_path: Path
    documents_zip: Path
    edit_passwords: tuple[str, ...] = field(repr=False)
    submit_passwords: tuple[str, ...] = field(repr=False)
    show_details: bool
    api_key: str = field(repr=False)
    base_url: str
    model: str
    secondary_model: str
    local_model_path: Path | None
    max_concurrency: int | None
    max_run_cost_usd: float | None
    proxy_url: str = field(repr=False)
    server_password: str = field(repr=False)
    xai_api_key: str = field(repr=False)
    rag_api_key: str = field(repr=False)

    def __post_init__(self) -> None:
        if set(self.edit_passwords) & set(self.submit_passwords):
            raise ArenaError("EDIT_PASSWORDS and SUBMIT_PASSWORDS must not share a password.")

    def in_folder(self, folder: str | Path) -> "Settings":
        """The same settings, with every file in another data folder."""
        plain = self.parse({"ARENA_DATA": str(folder)})
        return replace(
            self, data=plain.data, gold_path=plain.gold_path, documents_zip=plain.documents_zip
        )

    @classmethod
    def load(cls, overrides: Mapping[str, str] | None = None) -> "Settings":
        """Read `./.env`, then the environment, then `overrides`; the later one wins."""
        # No interpolation: a password may hold `${...}`.
        from_file = dotenv_values(".env", interpolate=False, encoding="utf-8-sig")
        named = {name: value for name, value in from_file.items() if value is not None}
        return cls.parse({**named, **os.environ, **(overrides or {})})

    @classmethod
    def parse(cls, variables: Mapping[str, str]) -> "Settings":
        given = {name: value.strip() for name, value in variables.items() if value.strip()}
        data = _path(given.get("ARENA_DATA", "data"))
        api_key = given.get("OPENROUTER_API_KEY") or given.get("JUDGE_API_KEY", "")
        base_url = _url(given, "JUDGE_BASE_URL", ("http", "https"))
        concurrency = _positive(given, "EVAL_CONCURRENCY", whole=True)
        return cls(
            data=data,
            gold_path=_path(given.get("GOLD_PATH_LOCAL") or data / "gold" / "answers_gold.jsonl"),
            documents_zip=_path(given.get("DOCUMENTS_ZIP_PATH") or data / "documents.zip"),
            edit_passwords=_passwords(given, "EDIT_PASSWORDS"),
            submit_passwords=_passwords(given, "SUBMIT_PASSWORDS"),
            show_details=_switch(given, "SHOW_DETAILS", default=True),
            api_key=api_key,
            base_url=base_url.rstrip("/") or OPENROUTER_URL,
            model=given.get("EVAL_MODEL", DEFAULT_MODEL if api_key or base_url else BUILTIN_JUDGE),
            secondary_model=given.get("SECONDARY_MODEL", DEFAULT_SECONDARY_MODEL),
            local_model_path=_path(given["LOCAL_MODEL_PATH"])
            if "LOCAL_MODEL_PATH" in given
            else None,
            max_concurrency=int(concurrency) if concurrency else None,
            max_run_cost_usd=_positive(given, "MAX_RUN_COST_USD", whole=False),
            proxy_url=_url(given, "PROXY_URL", ("http", "https", "socks5", "socks5h")),
            server_password=given.get("ARENA_PASSWORD", ""),
            xai_api_key=given.get("XAI_API_KEY", ""),
            rag_api_key=given.get("RAG_API_KEY", ""),
        )


def _path(text: str | Path) -> Path:
    return Path(text).expanduser().absolute()


def _passwords(given: Mapping[str, str], name: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, given.get(name, "").split(","))))


def _switch(given: Mapping[str, str], name: str, *, default: bool) -> bool:
    if name not in given:
        return default
    if given[name].lower() not in _SWITCHES:
        raise ArenaError("{name} must be 1 or 0, not “{value}”.", name=name, value=given[name])
    return _SWITCHES[given[name].lower()]


def _positive(given: Mapping[str, str], name: str, *, whole: bool) -> float | None:
    if name not in given:
        return None
    try:
        number = int(given[name]) if whole else float(given[name])
    except ValueError:
        number = 0
    if not 0 < number < math.inf:
        raise ArenaError(
            "{name} must be a number above zero, such as {example}, not “{value}”.",
            name=name,
            example=8 if whole else 2.5,
            value=given[name],
        )
    return number


def _url(given: Mapping[str, str], name: str, schemes: tuple[str, ...]) -> str:
    if name not in given:
        return ""
    try:
        parts = urlsplit(given[name])
        valid = parts.scheme in schemes and bool(parts.hostname) and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        # The value is not quoted: it may hold a password.
        starts = ", ".join(f"{scheme}://" for scheme in schemes)
        raise ArenaError(
            "{name} must be an address that starts with one of: {starts}", name=name, starts=starts
        )
    return given[name]
