"""What an answer cites, in the shapes that RAG systems and people give it."""

import re
from dataclasses import replace
from typing import Any

from ..records import Json, Source
from . import names, values
from .table import Unreadable

_SEPARATORS = r"\n|[;|]\s|[;|,](?=https?://)"
_MARKDOWN_LINK = re.compile(r"\[([^\[\]]*+)\]\((https?://(?:[^\s()]|\([^\s()]*+\))++)\)")
_URL = re.compile(r"https?://[^\s<>\"«»]+", re.IGNORECASE)
_BARE_URL = re.compile(r"www\.\S+|[\w-]++(?:\.[\w-]++)++(?::\d+)?/\S*")
_FILE = re.compile(
    r"(.+?\.[a-z][a-z\d]{1,4})(?:[\s,:#(]*+(?:page|pp?|стр|с|страница)[\s.=:]*+(\d+)\)?)?",
    re.IGNORECASE,
)
_KEYS = {
    "name": ("name", "title", "название"),
    "url": ("url", "link", "href", "uri", "ссылка"),
    "file": ("file", "filename", "filepath", "path", "файл"),
    "page": ("page", "pagenumber", "pagelabel", "страница"),
}
_WRAPPERS = ("urlcitation", "metadata", "source")


def sources(value: Any) -> tuple[Source, ...]:
    return tuple(source for item in values.items(value, _SEPARATORS) for source in _cited(item))


def read_sources(value: Any) -> tuple[Source, ...]:
    """The sources in a value from outside a table; none if it has no shape that they can take."""
    try:
        return sources(value)
    except Unreadable:
        return ()


def _cited(item: Any) -> list[Source]:
    if isinstance(item, dict):
        return _from_object(item)
    if isinstance(item, list):
        return [source for inner in item for source in _cited(inner)]
    return _from_text(values.scalar(item).strip())


def _from_text(text: str) -> list[Source]:
    if _URL.match(text) and text.count("://") == 1 and " " not in text:
        return [Source(url=text)]
    links = [Source(name=name, url=url) for name, url in _MARKDOWN_LINK.findall(text)]
    links += [Source(url=url.rstrip(",;")) for url in _URL.findall(_MARKDOWN_LINK.sub(" ", text))]
    if links or not text:
        return links
    if _BARE_URL.fullmatch(text):
        return [Source(url=text)]
    file = _FILE.fullmatch(text)
    return [Source(file=file[1], page=file[2] or "") if file else Source(name=text)]


def _from_object(item: Json) -> list[Source]:
    if item.keys() <= _KEYS.keys():
        given = {field: values.scalar(value) for field, value in item.items()}
        return [Source(**given)] if any(given.values()) else []
    given = {field: text for field, keys in _KEYS.items() if (text := _first(item, keys))}
    if "url" not in given and "file" not in given:
        for wrapper in names.among(item, _WRAPPERS):
            if inner := _cited(item[wrapper]):
                return [replace(source, **given) for source in inner]
    return [Source(**given)] if given else []


def _first(item: Json, keys: names.Names) -> str:
    found = (item[key] for key in names.among(item, keys))
    return next((str(value) for value in found if isinstance(value, str | int)), "")
