"""The texts of a preview and their order: each once, and the agent's before the person's."""

from typing import NamedTuple

from agent_history_core.extract.text import gist
from agent_history_core.queries.common.types import WITHDRAWN
from agent_history_core.queries.handoff.types import HandoffResult, InTurn
from agent_history_core.queries.search.types import Hit, Quotation
from agent_history_core.queries.transcript.types import SessionResult
from agent_history_mcp.picker.markdown import plain, without_blank_lines

_YOU, _ANSWER, _LAST_ANSWER = "you", "answer", "last answer"
_SPEAKERS = {"prompt": _YOU, "remark": _YOU}  # any other kind of passage goes by its own name
_PROMPT_LINES = 2
_WORK_LINES = 4  # of a command, an output or a diff
_ANSWER_LINES = 8  # of an answer from which the search chose no passage
_OPENING_CHARS = 60  # by which a text is known again


class Section(NamedTuple):
    """A labelled text."""

    label: str
    text: str
    most_lines: int | None = None
    is_a_match: bool = False  # if it is cut, it is cut around the query's words


class Answer(NamedTuple):
    """The agent's last word in a turn."""

    turn: int
    text: str


def of_session(brief: HandoffResult) -> list[Section]:
    """Its last answer, and the prompts that set its goal."""
    last = [Section(_label(brief.last_words_at, _LAST_ANSWER), plain(brief.last_words))] if brief.last_words_at else []
    goal = [_prompt(_label(asked, _YOU), asked.words) for asked in brief.requests if asked.is_goal]
    return _each_once([*last, *goal])


def of_hit(hit: Hit, answer: Answer | None = None, last: Answer | None = None) -> list[Section]:
    """Given its own answer in full and a later turn's last one, once these are known."""
    in_order = sorted(hit.passages, key=lambda passage: (passage.turn != hit.turn, passage.kind != _ANSWER))
    agents = [passage for passage in in_order if passage.kind not in _SPEAKERS]
    persons = [passage for passage in in_order if passage.kind in _SPEAKERS]
    is_asked = any(passage.turn == hit.turn or _opens_alike(passage.text, hit.problem) for passage in persons)
    asked = [] if is_asked else [_prompt(_label(InTurn(turn=hit.turn), _YOU, hit.withdrawn), hit.problem)]
    closing = _last_answer(last, agents) if last else []
    return _each_once([*_quoted(agents), *_own_answer(hit, answer, agents), *asked, *_quoted(persons), *closing])


def answer_in_full(hit: Hit, page: SessionResult) -> Answer | None:
    """A hit has its answer on one line. A page has the line breaks, but runs all of a turn's answers together."""
    opening = gist(hit.solution, _OPENING_CHARS)
    for turn in page.turns[:2]:  # an interrupted turn is answered in the next
        paragraphs = turn.answer.split("\n\n")
        for start in reversed(range(len(paragraphs))):
            text = "\n\n".join(paragraphs[start:])
            if opening and gist(text, len(hit.solution) + 1).startswith(opening.rstrip("…")):
                return Answer(turn.turn, text)
    return None


def _own_answer(hit: Hit, answer: Answer | None, passages: list[Quotation]) -> list[Section]:
    """Nothing if passages are taken from it. While only its start is known, any answer of its turn may be."""
    known = answer or Answer(hit.turn, hit.solution)
    if any(answer is None or passage.text in answer.text for passage in _answers_of(known.turn, passages)):
        return []
    return [Section(_label(InTurn(turn=known.turn), _ANSWER, hit.withdrawn), plain(known.text), _ANSWER_LINES)]


def _last_answer(last: Answer, passages: list[Quotation]) -> list[Section]:
    """A mark stands for each passage that is shown already."""
    rest = last.text
    for passage in _answers_of(last.turn, passages):
        rest = rest.replace(passage.text, "…", 1)
    has_words = any(character.isalnum() for character in rest)
    return [Section(_label(InTurn(turn=last.turn), _LAST_ANSWER), plain(rest))] if has_words else []


def _answers_of(turn: int, passages: list[Quotation]) -> list[Quotation]:
    return [passage for passage in passages if passage.kind == _ANSWER and passage.turn == turn]


def _opens_alike(text: str, other: str) -> bool:
    return gist(text, _OPENING_CHARS) == gist(other, _OPENING_CHARS)


def _quoted(passages: list[Quotation]) -> list[Section]:
    """One speaker's passages in one turn go together."""
    by_label: dict[str, list[Quotation]] = {}
    for passage in passages:
        speaker = _SPEAKERS.get(passage.kind, passage.kind)
        by_label.setdefault(_label(InTurn(turn=passage.turn), speaker, passage.withdrawn), []).append(passage)
    return [_joined(label, group) for label, group in by_label.items()]


def _joined(label: str, passages: list[Quotation]) -> Section:
    """With a mark where words are left out."""
    first = passages[0]
    tidy = plain if first.is_prose else without_blank_lines
    texts = [(tidy(passage.text), passage.cut) for passage in passages]
    text = "\n".join(f"{text} …" if is_cut else text for text, is_cut in texts if text)
    if any(passage.later for passage in passages):
        label += " (may change the answer)"
    if first.kind in _SPEAKERS:
        return _prompt(label, text)._replace(is_a_match=True)
    return Section(label, text, None if first.is_prose else _WORK_LINES, is_a_match=True)


def _prompt(label: str, text: str) -> Section:
    """Its lines are run together, since it gets so few."""
    return Section(label, " ".join(plain(text).split()), _PROMPT_LINES)


def _label(place: InTurn, speaker: str, is_withdrawn: bool = False) -> str:
    return ", ".join([place.label.replace("turn", "Turn", 1), speaker, *([WITHDRAWN] if is_withdrawn else [])])


def _each_once(sections: list[Section]) -> list[Section]:
    """Without those that are empty, or that say just what an earlier one does."""
    by_words: dict[str, Section] = {}
    for section in sections:
        by_words.setdefault(" ".join(section.text.split()), section)
    return [section for words, section in by_words.items() if words]
