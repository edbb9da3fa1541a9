"""The actions of each page. What draws a page is the file of the same name in `static/pages`."""

from . import board, gold, question, review, shell, submit

__all__ = ["board", "gold", "question", "review", "shell", "submit"]
