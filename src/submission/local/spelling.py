"""Whether an answer holds a word of the gold in another spelling or alphabet."""

import re
from difflib import get_close_matches
from functools import cached_property
from itertools import pairwise

from ..builtin.passage import Passage
from ..builtin.words import Role, Word

_LATIN = "a b v g d e zh z i i k l m n o p r s t u f h ts ch sh sh - i - e iu ia"
_SOUNDS = str.maketrans(
    dict(zip("абвгдежзийклмнопрстуфхцчшщъыьэюяywcq", [*_LATIN.split(), *"ivkk"], strict=True))
)
_SHORTEST = 4
_CLOSE = 0.8


class Spellings:
    def __init__(self, passage: Passage) -> None:
        self._words = [term for term in passage.terms if isinstance(term, Word)]

    def resembles(self, word: Word) -> bool:
        """Volga for «Волга», "Abidali" for "Abid Ali", "steam ship" for steamship."""
        sound = _sound(word.stem)
        if len(sound) < _SHORTEST or not word.plain.isalpha():
            return False
        if sound in self._spaced or _sound(word.plain) in self._pairs:
            return True
        return bool(get_close_matches(sound, self._sounds, 1, _CLOSE))

    def abbreviates(self, words: list[Word]) -> bool:
        """Whether the initials of these words stand here as one word in capitals."""
        initials = "".join(word.plain[0] for word in words)
        return len(words) > 1 and any(w.text.isupper() and w.plain == initials for w in self._words)

    def spells_out(self, word: Word) -> bool:
        """The reverse: whether this word in capitals is made of initials found here."""
        return word.text.isupper() and len(word.plain) > 2 and word.plain in self._initials

    @cached_property
    def _sounds(self) -> set[str]:
        return {_sound(word.stem) for word in self._words}

    @cached_property
    def _spaced(self) -> str:
        return _sound(" ".join(word.plain for word in self._words))

    @cached_property
    def _pairs(self) -> set[str]:
        return {_sound(first.plain + second.plain) for first, second in pairwise(self._words)}

    @cached_property
    def _initials(self) -> str:
        return "".join(word.plain[0] for word in self._words if word.role is Role.CONTENT)


def _sound(plain: str) -> str:
    return re.sub(r"(.)\1+", r"\1", plain.translate(_SOUNDS).replace("-", ""))
