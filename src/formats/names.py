"""What people and other tools call each field, the likeliest name first."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

Names = tuple[str, ...]

_LONGEST = 100


@lru_cache(maxsize=4096)
def _folded(name: str) -> str:
    name = unicodedata.normalize("NFKC", name).casefold().replace("ё", "е").replace("#", "no")
    # A header that stands twice is numbered, and both copies must remain candidates.
    return re.sub(r" \(\d+\)$|[\W_]", "", name)


def folded(name: str) -> str:
    """A name without its case, spaces and punctuation."""
    return _folded(name[:_LONGEST])


def among(columns: Iterable[str], names: Names) -> list[str]:
    """The columns that go by one of `names`, in the order of `names`."""
    found = [column for column in columns if folded(column) in names]
    return sorted(found, key=lambda column: names.index(folded(column)))


def _names(words: str) -> Names:
    return tuple(map(folded, words.split()))


ID = _names("id question_id qid query_id sample_id uid _id ид идентификатор id_вопроса")
ROW_NUMBER = _names("№ №_п/п №_вопроса номер номер_вопроса number")
QUESTION = _names("question questions user_input query question_text вопрос вопросы текст_вопроса")
PROMPT = _names("input inputs prompt запрос")

GOLD = _names("""
    gold gold_answer gold_answers golden_answer golden_answers ground_truth ground_truths
    ground_truth_answer reference_answer expected expected_output expected_answer
    expected_response correct_answer ideal ideal_answer эталон эталонный_ответ ответ_эталон
    правильный_ответ верный_ответ ожидаемый_ответ
""")
MAYBE_GOLD = _names("reference target")
"""Gold in other tools' files, but also natural names for a note beside an `answer`."""
REPLY = _names("""
    response actual_output actual_answer prediction pred predicted_answer generated_answer
    model_answer model_output model_response system_answer rag_answer completion reply
    ответ_системы ответ_модели ответ_бота ответ_rag ответ_ассистента фактический_ответ
""")
ANSWER = _names("answer answers ответ ответы")
OUTPUT = _names("output outputs")
EITHER = ANSWER + OUTPUT
"""Gold in some files, the system's reply in others."""

CONTEXT = _names("context gold_context контекст reference_contexts")
SOURCES = _names("sources source citations links link urls url источники источник ссылки ссылка")
PASSAGES = _names("contexts retrieved_contexts retrieval_context passages фрагменты контексты")
REFERENCE_PASSAGES = _names("reference_contexts")
BAR_JOINED = _names("retrieval_context")
ALIASES = _names("aliases alias синонимы другие_ответы")
TAGS = _names("tags tag теги тег тэги")
CRITICAL = _names("critical критичный критический критично")
ERROR = _names("error ошибка")

LABEL = _names("label human_label human human_verdict метка разметка оценка_человека")
VERDICT = _names("verdict correct is_correct score grade вердикт оценка верно")
REASON = _names("reason judge причина судья")

CONTENT = QUESTION + PROMPT + GOLD + MAYBE_GOLD + REPLY + EITHER + LABEL
HEADINGS = ID + ROW_NUMBER + CONTENT + VERDICT + CONTEXT + SOURCES
"""The names that give a header row away."""
TIME = _names("""
    timestamp datetime date created_at created start_time time ts day дата_и_время дата время день
""")
SLICE = _names("""
    slice segment category topic channel срез сегмент категория тема канал tag tags тег теги
""")
