"""The agent's own words that explain a change. They must be tied to it, by their place or by what they name."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from agent_history_core.extract import paths
from agent_history_core.extract.diffs import KEPT, diff_lines
from agent_history_core.extract.outlines import terms_of, unwrapped
from agent_history_core.extract.prose import ITEM, paragraphs, quoted, split_sentences
from agent_history_core.index.projections import commits as commits_table
from agent_history_core.index.projections.edits import EditRow
from agent_history_core.queries.blame.types import ReasonSource
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.progress.last_words import closing_answer
from agent_history_core.queries.common.query_text import stems_of
from agent_history_core.queries.common.requests_made import words_before
from agent_history_core.sources.events import Kind, Message

REASON_CHARS = 400
_LEAST_BYTES = 25
_LONG_BYTES = 100
_MESSAGES_BACK = 60
_EDITS_BETWEEN = 4  # words that stand so many edits earlier no longer lead up to this one
_STEPS_BETWEEN = 4  # nor do those that so many commands followed
_REMARKS_BETWEEN = 3
_MOST_RIVALS = 30
_COMPARED_CHARS = 3000
_FEW_STEPS = 25
_FEW_EDITS = 4  # a turn's closing words speak of each of so few edits to one file, in so few steps

# A passage's tie to the change is the sum of where it stands and of what it names.
_LEADS_UP = 4.0  # it is the last thing said before the edit
_SUMS_UP = 2.5  # it speaks of a few edits, of which this is one
_NEARBY = 1.0
_SAME_TURN = 0.0
_OF_ANOTHER_EDIT = -3.0
_THOUGHT_PENALTY = 2.5
_NAMES_FILE = 1.5
_NAMES_OTHER_FILE = 1.0  # taken off
_NAMES_CODE, _MOST_FOR_CODE = 1.5, 3.0  # for each identifier of the changed lines
_SHARED_WORD, _MOST_FOR_WORDS = 0.4, 2.0
_LEAST_TIE = 2.5
# Among those that are tied closely enough, what a passage says counts too.
_GIVES_CAUSE = 4.0
_DESCRIBES = 2.0
_GIVES_PURPOSE = 0.5
_NAMES_TARGET = 1.5  # for each identifier of the very lines that were asked for

_CAUSE = re.compile(
    r"\b(?:because|since|so(?! far)|otherwise|instead|rather than|avoids|prevents|ensures|cause[sd]?|due to|"
    r"to (?:avoid|prevent|keep|ensure|match|make|allow|fix)|the (?:issue|problem|bug|reason|goal)|no longer|"
    r"which means|(?:does|do|did|is|was|ca|wo)n['\u2019]t|fail(?:s|ing)|missing|wrong|stale|broken?|weil|damit|"
    r"deshalb|sonst|parce|afin|sinon|porque|para (?:que|evitar)|perché|omdat|потому|чтобы|иначе)\b"
    r"|因为|因為|所以|避免|否则|否則|原因|問題是|问题是|ため|ので|때문",
    re.IGNORECASE,
)
# A sentence that only announces a step, or reports on checks.
_NARRATION = re.compile(
    r"(?:[^.!\n]{1,39}?[.!,\uff01\uff0c\u3002] ?)?"
    r"(?:now|next|then|first|finally|also|let me|let['\u2019]s|i['\u2019]ll|i will|i need to|"
    r"the user|applying|updating|"
    r"(?:all |the )?(?:\d+ )?(?:tests?|checks?|builds?|lint) (?:pass|succe|is|are)|verif|validat|"
    r"committed|pushed|pr (?:created|opened)|jetzt|maintenant|ahora|agora|теперь|现在|現在|接下来|接下來|次に)",
    re.IGNORECASE,
)
# A sentence whose "so" or "because" explains a check or a habit, and not a change.
_CHECKING = re.compile(r"\bI['\u2019]m (?:now )?(?:check|runn|rerunn|verify|review|read|look|inspect)ing\b|so I can\b")
_PURPOSE = re.compile(r"(?<!need)(?<!want)(?<!have)(?<!going) (?:to|for) \w{2,40} \w")
_OFFER = re.compile(r"\?$|^(?:if you|want me|the next|next (?:best )?step)", re.IGNORECASE)
_COLONS = (":", "\N{FULLWIDTH COLON}")
_STATUS = re.compile(r"\A(?:(?:Done|All|Fixed|Tests|Good|Great|Perfect)\b[\w ,]{0,40}[.!]\s+){1,2}(?=\S)")
# Code, a table, or a directive to the program that shows the text.
_NOT_PROSE = re.compile(r"```(?s:.{0,20000}?)```|^(?:\||::\w).*(?:\n(?:\||::\w).*)*+", re.MULTILINE)
_NAMED_FILE = re.compile(r"`[^`\s]{1,200}\.\w{1,5}`")
_CODE_NAME = re.compile(r"\b(?=\w{0,60}?(?:[a-z][A-Z]|[A-Za-z0-9]_\w))\w{5,80}+")


class Change(NamedTuple):
    """What a reason is wanted for."""

    edit: EditRow
    text: str  # the changed lines that matter
    target: str  # the very lines that were asked for, if any
    commit_body: str
    first_edit: EditRow | None  # given if the question is about several edits, as for a commit
    is_whole_commit: bool


class _Words(NamedTuple):
    """Something that the agent said, and how closely its place ties it to the change."""

    text: str
    closeness: float
    source: ReasonSource


def reason_for(history: History, change: Change) -> tuple[str, ReasonSource | None]:
    """The words and where they stand. Empty if none explain the change."""
    has_own_message = change.is_whole_commit and len(change.commit_body.encode()) >= _LEAST_BYTES
    if has_own_message and change.first_edit:
        return quoted(change.commit_body, REASON_CHARS), "commit"
    passages = [words._replace(text=text) for words in _sources(history, change) for text in _passages(words.text)]
    subject, rivals = _Subject(change), _Rivals(history, change)
    ranked = sorted(passages, key=lambda passage: -_score(passage, subject))
    fitting = takewhile(lambda passage: _score(passage, subject) > 0, ranked)
    best = next((passage for passage in fitting if not rivals.claim(passage)), None)
    if has_own_message and not best:
        return quoted(change.commit_body, REASON_CHARS), "commit"
    return (quoted(best.text, REASON_CHARS), best.source) if best else ("", None)


def _score(passage: _Words, subject: "_Subject") -> float:
    """0 for words that explain nothing, or are not tied to the change. A cause just before it need name nothing."""
    worth = _worth(passage.text, passage.closeness)
    naming = subject.tie(passage.text) if worth else 0
    is_tied = naming > 0 or (passage.closeness >= _LEADS_UP and worth == _GIVES_CAUSE)
    if not is_tied or passage.closeness + naming < _LEAST_TIE:
        return 0
    return passage.closeness + naming + worth + min(_MOST_FOR_CODE, _NAMES_TARGET * subject.target_names(passage.text))


class _Subject:
    """The names and the words of a change."""

    def __init__(self, change: Change) -> None:
        self._file = change.edit.path.rpartition("/")[2]
        self._is_whole = bool(change.first_edit)
        self._code = set(_CODE_NAME.findall(change.text))
        self._target = set(_CODE_NAME.findall(change.target))
        self._stems = {stem for stem in stems_of(change.text) if len(stem.encode()) > 3}

    def target_names(self, passage: str) -> int:
        return len(self._target.intersection(_CODE_NAME.findall(passage)))

    def tie(self, passage: str) -> float:
        code = min(_MOST_FOR_CODE, _NAMES_CODE * len(self._code.intersection(_CODE_NAME.findall(passage))))
        words = min(_MOST_FOR_WORDS, _SHARED_WORD * len(self._stems.intersection(stems_of(passage))))
        if self._file in passage:
            return code + words + _NAMES_FILE
        return code + words - (_NAMES_OTHER_FILE if not self._is_whole and paths.file_names(passage, 1) else 0)


class _Rivals:
    """The other edits of a turn, of which a passage may speak instead."""

    def __init__(self, history: History, change: Change) -> None:
        own = history.messages(change.edit.ref.id)[change.edit.position]
        turn = () if change.first_edit else history.shown(history.turn(change.edit.ref.file, change.edit.ref.turn))
        others = [edit for edit in turn if edit.kind is Kind.EDIT and not edit.failed and edit != own]
        self._own = _changed_terms(own)
        self._name = _file_name(own.path)
        self._others = [(_file_name(edit.path), _changed_terms(edit)) for edit in others[:_MOST_RIVALS]]

    def claim(self, passage: _Words) -> bool:
        """Whether words that stand apart from the edit have more in common with another one."""
        if passage.closeness >= _SUMS_UP:
            return False
        said = terms_of(passage.text)
        others = [terms for name, terms in self._others if name == self._name or self._name not in passage.text]
        return any(len(said & other - self._own) > len(said & self._own) for other in others)


def _changed_terms(edit: Message) -> frozenset[str]:
    lines = diff_lines(edit.text[:_COMPARED_CHARS])
    return terms_of(" ".join([_file_name(edit.path), *(line.text for line in lines if line.sign != KEPT)]))


def _worth(passage: str, closeness: float) -> float:
    """How much a passage explains: by a cause, by a description, or by a purpose in announcing this very step."""
    if len(_NAMED_FILE.sub("", passage).encode()) < _LEAST_BYTES or _OFFER.search(passage) or passage.startswith("#"):
        return 0
    said = [sentence for sentence in split_sentences(passage) if not _CHECKING.search(sentence)]
    if any(map(_CAUSE.search, said)):
        return _GIVES_CAUSE
    telling = [sentence for sentence in said if not _NARRATION.match(sentence)]
    if len("".join(telling).encode()) >= (
        _LONG_BYTES if passage.removesuffix(" …").endswith(_COLONS) else _LEAST_BYTES
    ):
        return _DESCRIBES
    return _GIVES_PURPOSE if closeness >= _LEADS_UP and _PURPOSE.search(passage) else 0


def _passages(words: str) -> Iterator[str]:
    """Short words whole; and each paragraph, list item, or run of sentences that fits a quotation."""
    parts = _paragraphs(words)
    if len(whole := "\n".join(parts)) <= REASON_CHARS:
        yield whole
        return
    for part in parts:
        if len(part) <= REASON_CHARS:
            yield _rounded_off(part)
            continue
        for line in part.split("\n") if ITEM.search(part) else [part]:
            said = split_sentences(line)
            for start in range(len(said)):
                yield _as_many_as_fit(said[start:])


def _paragraphs(words: str) -> list[str]:
    """Without code and tables, or an opening such as "Done." One that ends with a colon has what it introduces."""
    parts: list[str] = []
    for part in map(unwrapped, paragraphs(_NOT_PROSE.sub("[…]", _STATUS.sub("", words)))):
        if parts and parts[-1].endswith(_COLONS) and len(parts[-1]) + len(part) < REASON_CHARS:
            parts[-1] += "\n" + part
        else:
            parts.append(part)
    return parts


def _as_many_as_fit(said: list[str]) -> str:
    text = said[0]
    for sentence in said[1:]:
        if len(text) + len(sentence) > REASON_CHARS:
            break
        text += sentence
    return _rounded_off(text.strip())


def _rounded_off(passage: str) -> str:
    """Without a last sentence that introduces what did not fit; or if that is all, with a mark."""
    if not passage.endswith(_COLONS):
        return passage
    return "".join(split_sentences(passage)[:-1]).strip() or passage + " …"


def _sources(history: History, change: Change) -> Iterator[_Words]:
    """The agent's words that may speak of the change, each with how closely its place ties it."""
    edit, first = change.edit, change.first_edit
    earlier = history.messages_before(edit.ref, edit.position)
    yield from _leading_up(earlier[-_MESSAGES_BACK:], edit.path)
    if first and first != edit:
        yield from _leading_up(history.messages_before(first.ref, first.position)[-_MESSAGES_BACK:], first.path)
    yield from _just_after(history, edit)
    if change.is_whole_commit:
        yield _Words(change.commit_body, _SAME_TURN, "commit")
    elif first:  # its details may be of another turn's work
        yield _Words(change.commit_body.partition("\n\n")[0], _NEARBY, "commit")

    blocks = history.turn(edit.ref.file, edit.ref.turn)
    steps = [message for message in history.shown(blocks) if message.call]
    edits = [message for message in steps if message.kind is Kind.EDIT and not message.failed]
    is_the_turns_work = len(commits_table.in_blocks(history.snapshot, [ref.id for ref in blocks])) <= 1
    is_small = len({message.path for message in edits}) == 1 and len(edits) <= _FEW_EDITS and len(steps) <= _FEW_STEPS
    is_all = is_the_turns_work if first else is_small
    closing = closing_answer(history, blocks)
    if is_all:  # only its opening sums up
        yield _Words("\n\n".join(_paragraphs(closing)[:2]), _SUMS_UP, "closing")
    yield _Words(closing, _SAME_TURN, "closing")
    plans = [message.plan.proposal for message in earlier if message.plan and message.plan.proposal]
    yield _Words(plans[-1] if plans else words_before(history, edit.ref), _NEARBY if is_all else _SAME_TURN, "proposal")


def _just_after(history: History, edit: EditRow) -> Iterator[_Words]:
    """A remark in passing on the edit that was just made. If no work follows it, it is the turn's closing one."""
    following = history.messages(edit.ref.id)[edit.position + 1 : edit.position + 3]
    if len(following) == 2 and following[0].kind is Kind.ANSWER and following[1].kind is Kind.COMMAND:
        yield _Words(following[0].text, _NEARBY, "after")


def _leading_up(earlier: list[Message], path: str) -> Iterator[_Words]:
    """The latest first. Words lead up to an edit if little stands between, and they name no other edited file."""
    name = _file_name(path)
    other_files: set[str] = set()
    next_file = name  # the first that was edited after the words
    edits = steps = remarks = 0
    for message in reversed(earlier):
        if message.kind is Kind.EDIT:
            edits += 1
            next_file = _file_name(message.path)
            other_files |= {next_file} - {name, ""}
        elif message.kind in (Kind.ANSWER, Kind.THOUGHT):
            is_near = not remarks and edits < _EDITS_BETWEEN and steps < _STEPS_BETWEEN
            closeness = _SAME_TURN if next_file == name or name in message.text else _OF_ANOTHER_EDIT
            if is_near and not any(other in message.text for other in other_files):
                closeness = _LEADS_UP if not other_files else _SUMS_UP
            elif not other_files and remarks < _REMARKS_BETWEEN:
                closeness = _NEARBY
            penalty = _THOUGHT_PENALTY if message.kind is Kind.THOUGHT else 0
            yield _Words(message.text, closeness - penalty, "before")
            remarks += message.kind is Kind.ANSWER
        else:
            steps += message.kind is Kind.COMMAND


def _file_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]
