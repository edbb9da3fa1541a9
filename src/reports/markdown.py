"""An answer's Markdown as HTML that can run nothing and fetch nothing."""

from collections.abc import Sequence

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict


def is_web_address(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))


class _Renderer(RendererHTML):
    def link_open(
        self, tokens: Sequence[Token], at: int, options: OptionsDict, env: EnvType
    ) -> str:
        tokens[at].attrs |= {"target": "_blank", "rel": "noopener noreferrer"}
        return self.renderToken(tokens, at, options, env)


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802
        return is_web_address(url)


# Raw HTML stays text, and an image becomes a link to it. Reference definitions stay text as well:
# they render as nothing, and a reviewer must see all that the judge saw.
_PARSER = _Parser("js-default", {"breaks": True}, renderer_cls=_Renderer)
_PARSER.disable(["image", "reference"])


def to_html(text: str) -> str:
    html: str = _PARSER.render(text)
    return html
