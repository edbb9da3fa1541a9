"""The actions of each page. What draws a page is the file of the same name in `static/pages`."""

from . import (  # noqa: F401
    audit,
    board,
    compare,
    generate,
    gold,
    question,
    review,
    shell,
    submit,
    suspects,
    trust,
)
