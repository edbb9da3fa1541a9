"""LinksOK: whether an answer cites a source that the gold's context names."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote, urlsplit

from ..records import Source

_LONGEST_NAME = 255
_DOCUMENT = r"\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|txt|mdx?|rst|[ct]sv|epub|djvu)"
_LABEL = r"\b(?:(?:источник|файл|документ)[иы]?|ссылк[аи]|(?:source|link|url|file|document)s?)\W?:"
_HOST = r"(?:[\w-]{1,63}\.){1,8}"
_URL = re.compile(
    # Without a scheme, only what can't be prose such as `Node.js` or `ASP.NET/C#` is an address.
    rf"(?:(?i:https?://|ftp://)|(?<![\w.@/-])(?:www\.|{_HOST}"
    r"(?:com|org|net|ru|рф|io|dev|edu|gov|info|local|internal)(?::\d{1,5})?/))"
    r"(?:(?![,;|](?i:https?://)|\]\()[^\s<>\"`«»“”])*"
)
_BARE_HOST = re.compile(rf"{_HOST}[^\W\d_]{{2,24}}(?::\d{{1,5}})?(?:[/?#]\S*)?")
_LABELLED_HOST = re.compile(rf"(?im){_LABEL}[ *]{{0,4}}({_HOST}(?:com|org|net|ru|рф|io))[. ]?$")
_EXTENSION = re.compile(rf"(?i)(?<=[^\s*])(?:{_DOCUMENT}|\.html?)(?![^\W_]|\.[^\W_])")
_RANGE = r"(\d{1,6})(?:\.0)?(?: ?[-–—] ?(\d{1,6}))?"
_PAGES = re.compile(
    r"(?i)[\s,;:(\[\])»”\"'`*_—–-]{0,6}(?:#page=|(?:страниц[аые]?|стр|с|pages?|pp?|pg)[.:]? ?)"
    rf"({_RANGE}(?:(?:, ?| и | and ){_RANGE}\b){{0,20}})"
)
_NAME_START = re.compile(r"(?s).*(?:[\n\t:;|\"`“*<>\[/\\]|«(?![^«]*»)|\((?![^(]*\)))")
_LEAD_IN = re.compile(
    r"(?i)(?:[-–—•,.]|\d+[.)]|и|или|см\.?|в|из|согласно|(?:файл|документ)[аеу]?"
    r"|and|or|see|in|from|per|the|file|document)"
)
_CONFLUENCE = re.compile(r"/pages/(\d+)(?:/|$)")
_CLOSERS = {")": "(", "]": "[", "}": "{"}


@dataclass(frozen=True, slots=True)
class _Mention:
    """A source as written, with what it is compared by."""

    written: Source
    address: str = ""
    names: frozenset[str] = frozenset()
    """Every file name it may mean: in running text, where a name with spaces starts is a guess."""


def links_ok(context: str, sources: Sequence[Source]) -> bool | None:
    """Whether any of `sources` is named in `context`; None when `context` names no source."""
    named: dict[tuple[bool, str], set[str]] = {}
    for mention in _mentions(context):
        if mention.address:
            named[True, mention.address] = set()
        for name in mention.names:
            named.setdefault((bool(mention.address), name), set()).add(mention.written.page)
    return any(_is_named(source, named) for source in sources) if named else None


def hits(context: str, source: Source) -> bool:
    return bool(links_ok(context, [source]))


def named_sources(context: str) -> list[Source]:
    """The addresses, then the files, that `context` names: as written, each once."""
    return list(dict.fromkeys(mention.written for mention in _mentions(context)))


def _is_named(source: Source, named: dict[tuple[bool, str], set[str]]) -> bool:
    cited = list(_cited(source))
    if any((True, mention.address) in named for mention in cited):
        return True
    # Two addresses that differ are two sources, even if both end in `guide.pdf`.
    kinds = (False,) if any(mention.address for mention in cited) else (False, True)
    own_page = source.page or next((m.written.page for m in cited if m.written.page), "")
    names = {name for mention in cited for name in mention.names}
    pages = (page for name in names for kind in kinds for page in named.get((kind, name), ()))
    return any(_pages_agree(page, own_page) for page in pages)


def _cited(source: Source) -> Iterator[_Mention]:
    for field in filter(None, map(str.strip, (source.url, source.file, source.name))):
        yield from _mentions(field)
        # A field may be one address or path from end to end, whatever it holds.
        if _URL.match(field) or (_BARE_HOST.fullmatch(field) and not _is_file_name(field)):
            yield _url_mention(field)
        else:
            yield _Mention(Source(file=field), names=frozenset({_file_key(field)}))


def _is_file_name(text: str) -> bool:
    return bool(_EXTENSION.search(text.partition("/")[0]))


def _mentions(text: str) -> Iterator[_Mention]:
    for match in _URL.finditer(text):
        mention = _url_mention(_trimmed(match[0]), _page_at(text, match.end()))
        if mention.address:
            yield mention
    yield from (_url_mention(match[1]) for match in _LABELLED_HOST.finditer(text))
    yield from _file_mentions(_URL.sub("\t", text))


def _trimmed(url: str) -> str:
    """Without the brackets, table bars and punctuation of the text around it."""
    depth = dict.fromkeys(_CLOSERS.values(), 0)
    query = url.find("?") % (len(url) + 1)
    for mark in re.finditer(r"[()\[\]{}|]", url):
        if mark[0] in depth:
            depth[mark[0]] += 1
        elif depth.get(_CLOSERS.get(mark[0], "")):
            depth[_CLOSERS[mark[0]]] -= 1
        elif mark[0] != "|" or mark.start() < query:
            url = url[: mark.start()]
            break
    return url.rstrip(".,;:!?…*_~|'’\\(—–")


def _url_mention(url: str, page: str = "") -> _Mention:
    name = _file_key(url.partition("#")[0].partition("?")[0])
    if not re.search(rf"{_DOCUMENT}$", name):
        return _Mention(Source(url=url), _address(url))
    page = page or _page_at(url, url.find("#"))
    return _Mention(Source(url=url, page=page), _address(url), frozenset({name}))


def _address(url: str) -> str:
    """One spelling for all the ways to write an address; empty when it is not one."""
    try:
        parts = urlsplit(url if re.match(r"\w+://", url) else f"//{url}")
        host, port = (parts.hostname or "").rstrip("."), parts.port
    except ValueError:
        return ""
    if not host or len(host) > _LONGEST_NAME:
        return ""
    with suppress(UnicodeError):
        host = host.encode("idna").decode()
    site = host if port in (None, 80, 443) else f"{host}:{port}"
    path = _decoded(parts.path).rstrip("/.,;:!?*_~'")
    pairs = parse_qsl(
        parts.query.replace("&amp;", "&"), keep_blank_values=True, errors="backslashreplace"
    )
    query = sorted(pair for pair in pairs if not pair[0].lower().startswith("utm_"))
    page_ids = [value for name, value in query if name == "pageId"] or _CONFLUENCE.findall(path)
    return f"{site} page {page_ids[0]}" if page_ids else f"{site}/{path} {query}"


def _file_mentions(text: str) -> Iterator[_Mention]:
    done = 0
    for extension in _EXTENSION.finditer(text):
        before = text[max(done, extension.start() - _LONGEST_NAME) : extension.start()]
        start = boundary.end() if (boundary := _NAME_START.match(before)) else 0
        exact = bool(re.search(rf"(?i)(?:{_LABEL}\**|[«“\"`\[/\\])$", before[:start]))
        readings = _readings(before[start:].split(), exact=exact)
        page = _PAGES.match(text, extension.end())
        done = (page or extension).end()
        names = [reading + extension[0] for reading in readings]
        if names:
            written = Source(file=names[0].lstrip("_'"), page=page[1] if page else "")
            yield _Mention(written, names=frozenset(map(_file_key, names)))


def _readings(words: list[str], *, exact: bool) -> list[str]:
    """The names that the words before an extension may spell, likeliest first."""
    breaks = [
        place
        for place, word in enumerate(words[:-1], 1)
        if _LEAD_IN.fullmatch(word) or word.endswith((",", "."))
    ]
    opening = [place for count, place in enumerate(breaks, 1) if place == count]
    starts = [*reversed(opening), 0, *(p for p in breaks if words[p - 1].endswith((",", ".")))]
    if not exact and (len(breaks) > len(opening) or len(words) > 4):
        starts = [*breaks[-1:], *range(len(words))]
    return [" ".join(words[start:]) for start in starts if words]


def _file_key(path: str) -> str:
    name = re.split(r"[/\\]", _decoded(path[-8 * _LONGEST_NAME :]))[-1]
    return " ".join(name.casefold().replace("ё", "е").split()).strip("_'")


def _decoded(text: str) -> str:
    return unicodedata.normalize("NFC", unquote(text, errors="backslashreplace"))


def _page_at(text: str, place: int) -> str:
    pages = _PAGES.match(text, place) if place >= 0 else None
    return pages[1] if pages else ""


def _pages_agree(first: str, second: str) -> bool:
    ours, theirs = (
        [(int(low), int(high or low)) for low, high in re.findall(_RANGE, pages[:_LONGEST_NAME])]
        for pages in (first, second)
    )
    return not (ours and theirs) or any(a <= d and c <= b for a, b in ours for c, d in theirs)
