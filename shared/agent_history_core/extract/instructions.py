"""The sentences in which a person says how work is to be done, as against what they pasted or merely asked."""

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import pairwise, takewhile
from typing import NamedTuple

from agent_history_core.extract import instruction_cues as cues
from agent_history_core.extract.text import one_line

_SCANNED_CHARS = 6000  # what is longer was pasted, and only its start is looked at
_BRIEF_CHARS = 30_000  # a brief for the agent may have its rules at its end
_TRUSTED_CHARS = 600
_LONGEST_SENTENCE = 300
_RAMBLING_SENTENCE = 160  # one that is longer is parted at its pauses
_OPENING_CHARS = 50
_QUESTION_CHARS = 70
_SHORTEST_REQUEST = 20
_SHORTEST_SENTENCE = 7  # in bytes, so that three CJK characters count


class Force(IntEnum):
    """How surely a sentence binds later work."""

    DEMAND = 1  # "make sure …", "I prefer …", and ways of working
    RULE = 2  # "never …", "do not …", "from now on …"


class Instruction(NamedTuple):
    """One sentence, in the person's words."""

    quote: str
    force: Force


# Where a pasted document begins: a Markdown heading, a rule, a point in bold, or a tag on a line of its own.
_DOCUMENT = re.compile(r"^ {0,4}(?:#{1,6} \S|---|(?:[-*•] |\d{1,2}\. )?\*\*\S|<[a-z_-]{2,40}>$)", re.MULTILINE)
_ROLE = re.compile(r"(?:you are|you're|act as|your (?:task|job|role) is) ", re.IGNORECASE)  # opens a template
_FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
# A line that a program printed, or that is code or a quotation.
_PASTED_LINE = re.compile(
    r"^(?: {4}|\t|~/)|^ {0,3}(?:[>❯›⏺●│|$+{}\"]|\[(?!Image)|//|/\*|===|---|@@|\d\d:\d\d)"
    r"|^ {0,3}(?:error|warning|fatal|hint|panic)\b\S{0,12}:|[{};] ?$|\.\w{1,4}:\d{1,9}[:)]",
    re.IGNORECASE,
)
_SHELL_PROMPT = re.compile(r"(?:\S{1,60} )?[$❯➜] ")
_WRAPPED = re.compile(r"(?<=[a-z,-])\n {1,4}(?=[a-z])")
# After a full stop, though not after `e.g.` or the `..` of someone who types fast; or where its space was lost.
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\.\.)(?<!\.[ge]\.)\s+|(?<=[。！？])|(?<=[^\W\dA-Z]\.)(?=[A-Z][a-z]+ )")
_PAUSE = re.compile(r"\.{2,}+ ?")
CHOICE = re.compile(r'"([^"]{1,600})"="([^"]{1,600})"')  # a question of the agent's, and the answer that was chosen
_BULLET = re.compile(r"^(?:[-*•]|\d{1,2}[.)]) +")


def is_mostly_printed(prompt: str) -> bool:
    """Whether a prompt is a program's output, pasted with hardly a word of the person's."""
    lines = [line for line in prompt[:_SCANNED_CHARS].split("\n") if line.strip()]
    printed = sum(bool(_PASTED_LINE.search(line)) for line in lines)
    is_unintroduced = len(" ".join(_own_lines(prompt))) < _SHORTEST_REQUEST and not _DOCUMENT.match(prompt)
    return len(lines) > 2 and is_unintroduced and (2 * printed > len(lines) or bool(_SHELL_PROMPT.match(prompt)))


def own_words(prompt: str) -> str:
    """What the person seems to have written, as against pasted."""
    return "\n".join(_own_lines(prompt))


def choices_in_short(remark: str) -> str:
    """The person's answers to the agent's questions, each on a line as `question → answer`."""
    choices = CHOICE.findall(remark) if CHOICE.match(remark) else []
    return "\n".join(f"{one_line(question, _QUESTION_CHARS)} → {answer}" for question, answer in choices) or remark


def _own_lines(prompt: str) -> list[str]:
    """The lines that the person seems to have written: none of a template, and none from a pasted document on."""
    text = _FENCED.sub("\n", prompt[:_SCANNED_CHARS])
    if _ROLE.match(text):
        return []
    if document := _DOCUMENT.search(text):
        text = text[: document.start()]
    lines = []
    for paragraph in _WRAPPED.sub(" ", text).split("\n\n"):
        before_any_paste = takewhile(lambda line: not _PASTED_LINE.search(line), paragraph.split("\n"))
        lines += [line.strip().removesuffix("\\") for line in before_any_paste if line.strip()]
    return lines


def instructions(prompt: str) -> list[Instruction]:
    """The instructions in something that a person said, in their order.

    After a label such as `Draft:`, or far into a long prompt, the words may be someone else's. There only an outright
    order counts, until a label announces rules. In a pasted document, only a ban on committing or pushing does.
    """
    if CHOICE.match(prompt):  # an answer means little without its question
        return [
            Instruction(f"{one_line(question, _QUESTION_CHARS)} → {found.quote}", found.force)
            for question, answer in CHOICE.findall(prompt)
            for found in instructions(answer)
        ]
    found: dict[str, Instruction] = {}
    trusted_chars = _TRUSTED_CHARS
    for line in _without_options(_own_lines(prompt)):
        for sentence in _sentences(line):
            if force := _force(sentence, is_trusted=trusted_chars > 0):
                found[sentence] = Instruction(sentence, force)
        trusted_chars -= len(line)
        if line.endswith((":", "：")):
            trusted_chars = _TRUSTED_CHARS if cues.LABEL_OF_RULES.search(line.lower()) else 0
    for sentence in _rules_of_git(prompt):
        found[sentence] = Instruction(sentence, Force.RULE)
    return list(found.values())


def _rules_of_git(prompt: str) -> Iterator[str]:
    for line in _FENCED.sub("\n", prompt[:_BRIEF_CHARS]).split("\n"):
        for sentence in () if _PASTED_LINE.search(line) else _sentences(line.strip().replace("**", "")):
            if len(sentence) <= _LONGEST_SENTENCE and cues.RULE_OF_GIT.match(_plain(sentence)):
                yield sentence


def wishes(prompt: str) -> list[str]:
    """The sentences that say how something should be, and are no instructions."""
    found = []
    for line in _without_options([] if CHOICE.match(prompt) else _own_lines(prompt)):
        for before, sentence in pairwise(["", *_sentences(line)]):
            plain = _plain(sentence)
            is_wish = cues.WISH.search(plain) and not cues.QUESTION.search(plain) and not plain.endswith(":")
            if is_wish and len(sentence) <= _LONGEST_SENTENCE and not _force(sentence, is_trusted=True):
                is_leaning = before and cues.POINTING_BACK.search(plain)
                found.append(f"{one_line(before, _RAMBLING_SENTENCE)} {sentence}" if is_leaning else sentence)
        if line.endswith((":", "：")):
            break
    return found


def _without_options(lines: list[str]) -> Iterator[str]:
    """A list under a question names what could be done."""
    is_under_a_question = False
    for line in lines:
        if not _BULLET.match(line):
            is_under_a_question = line.endswith(("?", "？"))
        elif is_under_a_question:
            continue
        yield line


def _sentences(line: str) -> Iterator[str]:
    for sentence in _SENTENCE_END.split(_BULLET.sub("", line)):
        parts = _PAUSE.split(sentence) if len(sentence) > _RAMBLING_SENTENCE else [sentence]
        yield from (" ".join(part.split()) for part in parts)


def _plain(sentence: str) -> str:
    """In the form that the cues are written for."""
    return sentence.lower().replace("’", "'")


def _force(sentence: str, is_trusted: bool) -> Force | None:
    if len(sentence.encode()) < _SHORTEST_SENTENCE or len(sentence) > _LONGEST_SENTENCE:
        return None
    plain = _plain(sentence)
    if not is_trusted and not cues.RULE.match(plain):
        return None
    if cues.POLITE_DEMAND.search(plain):
        return Force.DEMAND
    if cues.QUESTION.search(plain):
        return None
    plain = cues.IDIOM.sub("…", plain)
    if len(plain) > _RAMBLING_SENTENCE:  # a cue far into a long sentence is part of a description
        plain = plain[:_OPENING_CHARS]
    if cues.RULE.search(plain):
        return Force.RULE
    return Force.DEMAND if cues.DEMAND.search(plain) else None
