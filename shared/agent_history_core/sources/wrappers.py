"""Parting a text in the user's role into the sections that a program wrapped in tags, and the remaining words.

A section is told by its form, so a tag need not be known. Beside words, it also takes a sign that a program added it.
The words that the signs rest on are English. In doubt it is the person's own markup, and stays.
"""

import re
from collections.abc import Collection, Iterator
from itertools import takewhile
from typing import NamedTuple

from agent_history_core.sources.values import json_object, string

_NAME = r"[A-Za-z][\w.:-]{0,79}"
_OPENING = re.compile(rf'<({_NAME})(\s(?:[^<>"]|"[^"\n]{{0,500}}"){{0,500}})?/?>')
_CLOSING = re.compile(rf"</({_NAME})(?:\s[^<>]{{0,2000}})?>")  # some programs repeat the attributes here
_SPACE = re.compile(r"\s*")
_LINE_END = re.compile(r"[ \t\r]*(?:\n|\Z)")
# Programs write `two-words`, `two_words` or `TWO_WORDS`. JSX and most XML mix the cases, or have a namespace.
_PLAIN_NAME = re.compile(r"[a-z][a-z0-9_-]*|[A-Z][A-Z0-9_-]+")
_SENDER = re.compile(r"\s(?:from|source|sender|origin|\w+_id)=")
# The attributes of a page, a template or a schema.
_MARKUP_ATTRIBUTE = re.compile(
    r"\s(?:class|className|style|slot|href|src|xmlns|on[A-Za-z]+|v-[\w-]+)=|\s[:@#*(\[]|\w:\w+=|=\{"
)
_OF_MARKUP = re.compile(r"\b(?:this|that|these|above) (?:xml|html|jsx|markup|tag|element|snippet)")
_HTML = re.compile(
    "a|article|aside|audio|b|blockquote|body|button|canvas|code|dd|details|dialog|div|dl|dt|em|fieldset|figure|footer"
    "|form|g|h[1-6]|head|header|html|i|iframe|img|input|label|li|link|main|meta|nav|ol|option|p|pre|script|section"
    "|select|slot|small|span|strong|style|svg|table|tbody|td|template|textarea|th|thead|title|tr|ul|video"
)
# The tags with which people lay out a prompt of their own.
_HEADING = re.compile(
    "background|constraints|context|data|document|error|examples?|goal|instructions|logs?|objective|output|plan"
    "|problem|prompt|query|question|request|requirements|role|rules|spec|steps|task|text"
)
_LONGER_HEADING = re.compile(
    r"[\w-]+[_-](?:behaviou?r|constraints|criteria|description|examples?|problem|requirements|spec|steps|story)"
    r"|(?:background|bug|business|domain|problem|product)[_-]context"
)
_TAG_AT_LINE_START = re.compile(r"^[ \t]*(?=<[a-z])", re.MULTILINE)
_LEAD_IN_CHARS = 300

# What an agent runs or talks to. The id of an order or a user is no sign.
_WORK = "agent|bash|cron|hook|job|monitor|run|session|shell|task|teammate|thread|tool_?use|workflow"
_WORK_ID = re.compile(rf"(?i)\w*(?:{_WORK})_?(?:id|type)")
_SENDER_KEY = re.compile("from|sender")
_KIND_KEYS = ("type", "kind", "event")
_LOG_KEYS = frozenset({"level", "levelname", "lvl", "severity", "logger", "stack"})
_AGENT_AS_SENDER = re.compile(rf'\s(?:from|source|sender|origin)=(?!"?\d)|\s\w*(?:{_WORK})[_-]id=')
_ID = re.compile(r"\s(?:\w+[_-])?(?:id|run|job|task|status)=|^<[\w-]{1,40}[_-]id>")

# These are matched against a name in lower case, with spaces between its words.
_SURROUNDINGS = re.compile(
    r"\b(?:ambient|appshot|attached|attachments?|browser|clipboard|context|cursor|cwd|desktop|diagnostics|editor"
    r"|environment|harness|hook|ide|injected|memories|memory|mentioned|notice|notification|pasted|reminder|runtime"
    r"|screen|selected|selection|session|system|terminal|viewport|window|workspace|worktree)\b"
    r"|\b(?:active|current|focused|open|opened|recent|viewed|visible)"
    r" (?:branch|buffer|date|directory|document|file|page|pane|tab|time|url)s?\b"
    r"|\b(?:agent|app|client|git|page|pane|plugin|repo|tab|ui|user)"
    r" (?:info|instructions|metadata|snapshot|state|status)\b"
    r"|\bin app\b"
)
_DESCRIPTION = re.compile(
    r"\b(?:context|data|details|diagnostics|files?|info|instructions?|memories|memory|metadata|notice|notification"
    r"|panes|reminder|selection|snapshot|state|status|tabs)$"
)
_NEWS = re.compile(
    r"\b(?:alert|completed?|completion|done|event|finished|fired|message|notice|notification|outcome|reply|report"
    r"|response|results?|status|trigger|update|wakeup)\b"
)
_SAYS_IT_WAS_ADDED = re.compile(
    r"(?i)\bnot (?:part of|from|written by) the user|\bautomatically (?:added|attached|injected|provided|supplied)"
    r"|^the user (?:opened|selected|is viewing|is looking at|has [^.\n]{1,80} open)\b"
)

REQUEST_HEADING = re.compile(
    r"^#{1,4} My request(?P<addressee> (?:for|to) [^\n:]{1,40})?[ \t\r]{0,9}(?::|$)", re.MULTILINE | re.IGNORECASE
)
_A_PERSON_SPEAKS = re.compile(
    r"(?i)[?？]|```|\b(?:i|me|my|we|our|us|let's|why)\b|^(?:please )?(?:add|change|check|convert|debug|explain|fix"
    r"|implement|look|make|parse|refactor|remove|rewrite|summari[sz]e|translate|turn|update|write)\b"
)
_ANNOUNCEMENT = re.compile(
    r"(?i)\b(?:arrived|available|completed|delivered|ended|exited|failed|finished|fired|incoming|message from|new"
    r"|notification|posted|ready|received|replied|reported|returned|scheduled|sent|stopped|triggered)\b[^\n]*[:.]$"
)
_HANDLING = re.compile(
    r"(?i)\b(?:the user|automated|automatically|output file|to (?:retrieve|reply|respond)|do not (?:reply|respond)"
    r"|no (?:action|reply|response)|(?:available|saved|stored|written) (?:at|in|to)"
    r"|(?:full|complete) (?:log|output|report|result|transcript))\b"
)
_FIXED_CHARS = 600


class Section(NamedTuple):
    """A tag with what it wraps."""

    name: str
    attributes: str  # as they are written, after a space
    body: str

    @property
    def names_sender(self) -> bool:
        return bool(_SENDER.search(self.attributes))


class Parts(NamedTuple):
    """A text's own words, and the sections that stood around them, in their order."""

    words: str
    sections: list[Section]


def split(text: str, known: Collection[str] = ()) -> Parts:
    """Take a program's sections from the start and the end of `text`. A tag named in `known` is always a program's."""
    text = text.strip()
    if not text.startswith("<") and not text.endswith(">"):
        return Parts(text, [])
    leading = list(_leading(text, known))
    start = leading[-1][1] if leading else 0
    trailing = list(_trailing(text, start, known))
    words = text[start : trailing[-1][1] if trailing else len(text)].strip()
    front, start = _taken(leading, words, known, 0)
    if words.endswith((":", "：")):  # the words bring in what follows
        trailing = list(takewhile(lambda found: found[0].name in known, trailing))
    back, end = _taken(trailing, words, known, len(text))
    return Parts(text[start:end].strip(), front + back[::-1])


def is_envelope(text: str) -> bool:
    """Whether the text is one JSON object in the form of a program's message. A line of a log or an error is none."""
    given = json_object(text) if text.endswith("}") else {}
    kind = next((string(given[key]) for key in _KIND_KEYS if key in given), "")
    has_sender, names_work = any(map(_SENDER_KEY.fullmatch, given)), any(map(_WORK_ID.fullmatch, given))
    if (_LOG_KEYS.intersection(given) or kind == "error") and not has_sender:
        return False
    if "\n" not in text:
        return bool(kind) or has_sender or names_work
    # People paste objects that are laid out on several lines, so one of those takes two signs.
    is_a_message = bool(_NEWS.search(_spaced(kind))) or "_" in kind
    return (has_sender and is_a_message) or (names_work and (bool(kind) or "status" in given))


def announced(text: str) -> list[Section]:
    """The sections of a text that is a program's news with fixed words before or after it. Otherwise none."""
    first = _TAG_AT_LINE_START.search(text, 0, _LEAD_IN_CHARS)
    found = list(_leading(text, (), first.end())) if first else []
    sections = [section for section, _ in found]
    if not first or not sections or not all(_is_a_programs(one, "") for one in sections):
        return []
    before, after = text[: first.start()].strip(), text[found[-1][1] :].strip()
    return sections if _is_news(*sections[0]) and _are_fixed_words(before, after) else []


def is_a_persons_heading(title: str) -> bool:
    """Whether people lay out a prompt of their own under such a heading."""
    name = "_".join(title.lower().split())
    return bool(_HEADING.fullmatch(name) or _LONGER_HEADING.fullmatch(name))


def section_at(text: str, start: int) -> tuple[Section, int] | None:
    """The section of any name that opens at `start`, and its end. An unclosed tag is ordinary text."""
    opening = _OPENING.match(text, start)
    if not opening:
        return None
    name, attributes = opening[1], opening[2] or ""
    if opening[0].endswith("/>"):
        return Section(name, attributes.removesuffix("/"), ""), opening.end()
    for closing in _CLOSING.finditer(text, opening.end()):
        if closing[1] == name:
            return Section(name, attributes, text[opening.end() : closing.start()].strip()), closing.end()
    return None


def sections_in(text: str, start: int) -> Iterator[Section]:
    """Each section from `start` on, of any name, up to the first tag that is never closed."""
    while opening := _OPENING.search(text, start):
        found = section_at(text, opening.start())
        if not found:
            return
        yield found[0]
        start = found[1]


def _leading(text: str, known: Collection[str], position: int = 0) -> Iterator[tuple[Section, int]]:
    """The sections at the start, each with its end. One that shares its last line with words is part of a sentence."""
    while found := section_at(text, position):
        section, end = found
        if section.name not in known and not _LINE_END.match(text, end) and not text.startswith("<", end):
            return
        yield found
        space = _SPACE.match(text, end)
        position = space.end() if space else end


def _trailing(text: str, floor: int, known: Collection[str]) -> Iterator[tuple[Section, int]]:
    """The sections at the end, from the last to the first, each with its start."""
    end = len(text)
    while closing := _CLOSING.fullmatch(text, max(floor, text.rfind("</", floor, end)), end):
        name = closing[1]
        start = _last_opening(text, name, floor, closing.start())
        found = section_at(text, start) if start >= 0 else None
        if not found or found[1] != end or (name not in known and text[start - 1 : start] != "\n"):
            return
        yield found[0], start
        end = start
        while end > floor and text[end - 1].isspace():
            end -= 1


def _last_opening(text: str, name: str, floor: int, end: int) -> int:
    while (end := text.rfind(f"<{name}", floor, end)) >= 0:
        if (opening := _OPENING.match(text, end)) and opening[1] == name:
            break
    return end


def _taken(
    found: list[tuple[Section, int]], words: str, known: Collection[str], edge: int
) -> tuple[list[Section], int]:
    """The sections up to the first that is the person's own, and the place where the person's text then begins."""
    sections = []
    for section, inner_edge in found:
        if section.name not in known and not _is_a_programs(section, words):
            break
        sections.append(section)
        edge = inner_edge
    return sections, edge


def _is_a_programs(section: Section, words: str) -> bool:
    name = section.name.lower()
    if not _PLAIN_NAME.fullmatch(section.name) or _HTML.fullmatch(name) or _MARKUP_ATTRIBUTE.search(section.attributes):
        return False
    if words:
        return _was_added(section, words)
    if section.names_sender:
        return True
    return not _holds_markup(section) and not is_a_persons_heading(name)


def _was_added(section: Section, words: str) -> bool:
    if is_a_persons_heading(section.name):
        return False
    if REQUEST_HEADING.match(words):
        return True
    if not _shows_it_was_added(*section):
        return False
    if section.names_sender:
        return True
    return not section.name.isalnum() and not _holds_markup(section) and not _speaks_of(words, section.name.lower())


def _holds_markup(section: Section) -> bool:
    """Whether the first tag inside a section shows it to be a piece of a page or a document."""
    child = _OPENING.match(section.body)
    if not child or "_" in section.name:
        return False
    name = child[1]
    if _HTML.fullmatch(name) or not _PLAIN_NAME.fullmatch(name) or _MARKUP_ATTRIBUTE.search(child[2] or ""):
        return True
    return "-" not in section.name and "_" not in name


def _speaks_of(words: str, name: str) -> bool:
    """Whether the words ask about the section, by its name or as markup."""
    start = words[:2000].lower()
    return name in start or bool(_OF_MARKUP.search(start))


def _spaced(name: str) -> str:
    return " ".join(re.findall("[a-z]+", name.lower()))


def names_surroundings(name: str) -> bool:
    """Whether a tag or a heading speaks of the session, the editor, the app or context."""
    return bool(_SURROUNDINGS.search(_spaced(name)))


def _shows_it_was_added(name: str, attributes: str, body: str) -> bool:
    """Whether a section shows that a program put it beside the person's words.

    One with tags inside may be a piece of configuration, such as `<session-config>`, so its name must say more.
    """
    if _AGENT_AS_SENDER.search(attributes) or _SAYS_IT_WAS_ADDED.search(body[:_FIXED_CHARS]):
        return True
    if body.startswith("<") and not _DESCRIPTION.search(_spaced(name)):
        return False
    return names_surroundings(name) or any(map(names_surroundings, re.findall(r"\s([\w-]+)=", attributes)))


def _is_news(name: str, attributes: str, body: str) -> bool:
    """Whether a section reports on a piece of work. It takes two of: a name for news, one for work, an id, a sender."""
    spaced = _spaced(name)
    has_id = _ID.search(attributes) or _ID.match(body)
    signs = (
        _NEWS.search(spaced),
        re.search(rf"\b(?:sub)?(?:{_WORK})\b", spaced),
        has_id,
        _AGENT_AS_SENDER.search(attributes),
    )
    return "context" not in spaced and sum(map(bool, signs)) >= 2


def _are_fixed_words(before: str, after: str) -> bool:
    """Whether the words around some news only announce it, or tell the model what to do with such news."""
    if len(before) + len(after) > _FIXED_CHARS or _A_PERSON_SPEAKS.search(before) or _A_PERSON_SPEAKS.search(after):
        return False
    if before[:1].islower() or after[:1].islower():
        return False
    return bool(_ANNOUNCEMENT.search(before) or _HANDLING.search(f"{before}\n{after}"))
