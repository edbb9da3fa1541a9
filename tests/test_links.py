import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from src.records import Source
from src.submission.links import hits, links_ok, named_sources

PDF = "Источник: Регламент отпусков.pdf, стр. 4"


@pytest.mark.parametrize(
    ("context", "source", "expected"),
    [
        ("Источник: https://A.example:443/x/.", Source(url="http://a.example/x#top"), True),
        ("[a](https://a.example/b_(c))", Source(name="https://a.example/b_%28c%29"), True),
        ("https://a.example/я?a=1&b=2", Source(url="a.example/%D1%8F?b=2&utm_x=1&a=1"), True),
        ("https://a.example/x?id=1", Source(url="https://a.example/x?id=2"), False),
        ("https://a.example/x,https://a.example/y", Source(file="https://a.example/y"), True),
        ("https://a.example/v?pageId=12", Source(url="https://a.example/pages/12/T"), True),
        ("https://a.example/v?pageId=12", Source(url="https://b.example/pages/12/T"), False),
        ("https://a.example/guide.pdf", Source(url="https://b.example/guide.pdf"), False),
        (PDF, Source(file="docs/регламент отпусков.pdf"), True),
        (PDF, Source(file="Регламент отпусков.pdf", page="5"), False),
        (PDF, Source(file="отпусков.pdf"), False),
        ("See guide.pdf pp. 2-4", Source(url="https://a.example/guide.pdf#page=3"), True),
        ("guide.pdf p. 12", Source(name="guide.pdf#page=3"), False),
    ],
)
def test_a_source_hits_only_what_the_gold_names(context, source, expected):
    assert hits(context, source) is expected


def test_prose_names_no_source():
    assert links_ok("Node.js and ASP.NET/C# are popular.", [Source(name="Node.js")]) is None


def test_sources_are_listed_as_written():
    assert named_sources(PDF) == [Source(file="Регламент отпусков.pdf", page="4")]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["http://", "a.pdf", *"[]():/%#?.1я @"])).map("".join))
def test_no_text_raises(text):
    links_ok(text, [Source(text, text, text, text)])
