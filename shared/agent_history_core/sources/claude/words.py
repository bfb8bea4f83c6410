"""Telling the person's words from what Claude Code puts under the same role, by the form of a text."""

import re
from enum import Enum
from typing import NamedTuple

from agent_history_core.sources import wrappers
from agent_history_core.sources.events import NOTICE, Kind, Message
from agent_history_core.sources.values import json_object, string, tag, without_tag
from agent_history_core.sources.wrappers import Section

TASK_NOTIFICATION = "task-notification"
SUMMARY_OPENING = "This session is being continued from a previous conversation"
# Tags whose sections are added anywhere in what the person typed. They hold nothing worth keeping.
_CONTEXT = ("system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics", "user-prompt-submit-hook")
# Tags in which another agent's words arrive, with fixed words before or after them.
_DELIVERIES = (TASK_NOTIFICATION, "teammate-message", "cross-session-message")
_DELIVERY = re.compile(rf"^<({'|'.join(_DELIVERIES)})[ >]", re.MULTILINE)
# The openings of fixed texts that have no mark in some versions.
_BOILERPLATE = (
    "<local-command-",
    "<system-reminder>",
    "<bash-stdout>",
    "<bash-stderr>",
    "[Request interrupted by user",
    "Caveat: The messages below were generated",
    "Base directory for this skill:",
    "This slash command can only be invoked by Claude",
    "Unknown slash command:",
    "Unknown skill:",
)
_FIXED_TEXT = re.compile(r"/[\w:-]+|Tool loaded\.")
_FROM_A_HOOK = re.compile(r"(?:Operation stopped by hook|\w{1,30} (?:hook feedback|operation blocked by hook)):")
_PASTED = re.compile(r"<(pasted[\w-]{0,30})(?:\s[^<>]{0,200})?>\n?")
_TAG_AT_LINE_START = re.compile(r"^[ \t]*(?=<[a-z]+[-_])", re.MULTILINE)
_ANNOUNCES = re.compile(r"\b(?:sent|received|arrived|incoming|message from|notification)\b[^\n]*:$", re.IGNORECASE)
_PREAMBLE_CHARS = 300
# The parts of a task's notification that say what happened, if it has no result.
_NEWS = ("summary", "event", "error", "output")
# The openings of what stands for the person's reply to a question that got none.
_NO_REPLY = re.compile(r"No response after \d+s|The user wants to clarify these questions")


class Author(Enum):
    """Who wrote a text, as far as its record tells."""

    PERSON = "the record says so"
    UNKNOWN = "only the text can tell"
    PROGRAM = "another agent, a hook or a task, whose words may hold news"
    CLIENT = "Claude Code itself, whose bare words are boilerplate"


class Said(NamedTuple):
    """What a record in the user's role holds."""

    words: str  # the person's
    notes: list[Message]  # what a program wrote that is worth finding
    tasks: list[str]  # the bodies of its notifications about background tasks


def read(texts: list[str], author: Author) -> Said:
    """Sort out a record's blocks of text."""
    texts = [text for text in map(_without_context, texts) if text and not _is_boilerplate(text, author)]
    parted = [_part(text, author) for text in texts]
    words = "\n".join(part.words for part in parted if part.words)
    if author is Author.PERSON and not words:  # so they typed the tags themselves
        return Said("\n".join(texts), [], [])
    sections = [section for part in parted for section in part.sections]
    notes = [_note(section) for section in sections]
    if author is Author.PROGRAM:
        notes, words = [*notes, Message(Kind.NOTE, words)], ""
    tasks = [section.body for section in sections if section.name == TASK_NOTIFICATION]
    return Said("" if author is Author.CLIENT else words, [note for note in notes if note.text], tasks)


def _without_context(text: str) -> str:
    """A reminder that stands alone may bring another agent's words."""
    if "<" not in text:
        return text.strip()
    rest = text
    for name in _CONTEXT:
        rest = without_tag(rest, name)
    is_a_reminder = not rest.strip() and text.lstrip().startswith("<system-reminder>")
    delivery = _DELIVERY.search(text) if is_a_reminder else None
    return (text[delivery.start() :].rpartition("</system-reminder>")[0] if delivery else rest).strip()


def _is_boilerplate(text: str, author: Author) -> bool:
    if author is Author.PERSON and text[0].isalpha():  # they quote it
        return False
    return text.startswith(_BOILERPLATE) or bool(_FIXED_TEXT.fullmatch(text))


def _part(text: str, author: Author) -> wrappers.Parts:
    """A program's text that has no tag is given as a section with no name."""
    if (unwrapped := without_paste_tags(text)) != text:
        return wrappers.Parts(unwrapped, [])
    if author is not Author.PERSON and (delivered := _delivered(text, author) or wrappers.announced(text)):
        return wrappers.Parts("", delivered)
    if author in (Author.UNKNOWN, Author.PROGRAM) and (_FROM_A_HOOK.match(text) or wrappers.is_envelope(text)):
        return wrappers.Parts("", [Section("", "", text)])
    parts = wrappers.split(text)
    if parts.words and any(_belongs_to_the_words(section, author) for section in parts.sections):
        return wrappers.Parts(text, [])
    return parts


def _belongs_to_the_words(section: Section, author: Author) -> bool:
    """A skill's text may end in a section, and a person may ask about another agent's message."""
    return author is Author.CLIENT or section.name in _DELIVERIES


def without_paste_tags(text: str) -> str:
    """The text with what was pasted into it, but without the tags around that."""
    kept, position = [], 0
    while opening := _PASTED.search(text, position):
        found = wrappers.section_at(text, opening.start())
        if not found:
            break
        kept += [text[position : opening.start()], found[0].body]
        position = found[1]
    return "".join([*kept, text[position:]])


def _delivered(text: str, author: Author) -> list[Section]:
    """The messages of other agents, if the text only brings them in."""
    first = _TAG_AT_LINE_START.search(text, 0, _PREAMBLE_CHARS)
    found = first and wrappers.section_at(text, first.end())
    if not first or not found:
        cut_off = _DELIVERY.match(text)
        return [Section(cut_off[1], "", text.partition(">")[2].strip())] if cut_off else []
    section, preamble = found[0], text[: first.start()].strip()
    if section.name in _DELIVERIES:
        is_delivery = "?" not in preamble and "`" not in preamble
    else:
        is_delivery = section.names_sender and bool(_ANNOUNCES.search(preamble))
    if not is_delivery and not (section.names_sender and author is not Author.UNKNOWN):
        return []
    return list(wrappers.sections_in(text, first.end()))


def _note(section: Section) -> Message:
    """Another agent's report is a plain note. News of a hook, a task or a state is a notice."""
    body = section.body
    if section.name == TASK_NOTIFICATION:
        if result := tag(body, "result"):
            return Message(Kind.NOTE, result)
        news = "\n".join(filter(None, (tag(body, name) for name in _NEWS)))
        return notice(news if "<" in body else body)
    if given := json_object(body):
        return notice("" if _only_keeps_the_books(given) else body)
    return Message(Kind.NOTE, body) if section.name in _DELIVERIES or section.names_sender else notice(body)


def _only_keeps_the_books(given: dict[str, object]) -> bool:
    """Whether an object has no sentence and no error in it, or only says that a call has become a task."""
    if "task_type" in given and given.keys() <= {"task_id", "task_type", "tool_use_id", "description"}:
        return True
    has_text = any(isinstance(value, dict | list) or " " in string(value) for value in given.values())
    return not has_text and not given.get("error")


def notice(text: str, time: int = 0) -> Message:
    return Message(Kind.NOTE, text, time, name=NOTICE)


def embeds_a_section(text: str) -> bool:
    """Whether a tag of a program's style begins one of its lines, as in a prompt that was made from a template."""
    first = _TAG_AT_LINE_START.search(text)
    return bool(first and wrappers.section_at(text, first.end()))


def reply(text: str) -> Message:
    """The person's reply to a question or to a request for permission, unless Claude Code wrote it for them."""
    return Message(Kind.NOTE if _NO_REPLY.match(text) else Kind.REMARK, text)


def summary(text: str) -> str:
    """A compaction summary without the fixed words around it."""
    if text.startswith(SUMMARY_OPENING):
        text = text.partition("\n")[2].strip() or text
    text = without_tag(text, "system-reminder")
    return text.partition("\nIf you need specific details from before")[0].strip()
