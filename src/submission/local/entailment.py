"""What the model makes of a pair of texts: does the first one say the second?"""

from pathlib import Path

from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]
from tokenizers import Tokenizer

from .network import MOST_TOKENS, Network
from .reading import Reading, TooLong
from .source import TOKENIZER, WEIGHTS

_START, _SEPARATOR = 1, 2


class Entailment:
    def __init__(self, folder: Path) -> None:
        # An answer to a core is quicker than all cores on one answer, above all on a busy machine.
        threadpool_limits(1, user_api="blas")
        tokenizer = Tokenizer.from_file(folder / TOKENIZER.name)
        tokenizer.truncation = None
        self._tokenizer = tokenizer.compile()
        self._network = Network(folder / WEIGHTS.name)

    def read(self, premise: str, hypothesis: str) -> Reading:
        tokens = [_START, *self._tokens(premise), _SEPARATOR, *self._tokens(hypothesis), _SEPARATOR]
        if len(tokens) > MOST_TOKENS:
            raise TooLong
        entailed, _, contradicted = self._network.probabilities(tokens)
        return Reading(entailed, contradicted)

    def _tokens(self, text: str) -> list[int]:
        """An answer that spells out "[SEP]" must not be able to end the premise."""
        tokens = self._tokenizer.encode(text, add_special_tokens=False).ids
        return [token for token in tokens if token > _SEPARATOR]
