"""The actions of each page. What draws a page is the file of the same name in `static/pages`."""

from . import audit, board, compare, gold, question, review, shell, submit, suspects, trust  # noqa: F401
