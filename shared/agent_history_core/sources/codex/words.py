"""Telling the person's words from what Codex and its apps write under the same role."""

import html
import json
import re
from typing import NamedTuple

from agent_history_core.sources import inputs, wrappers
from agent_history_core.sources.values import tag
from agent_history_core.sources.wrappers import Section

SUMMARY_OPENING = "Another language model started to solve this problem"
# The tags whose names alone would not show them to be a program's.
_OWN_TAGS = ("skill", "image", "INSTRUCTIONS", "heartbeat", "permissions")
_UNTAGGED = re.compile(
    r"# AGENTS\.md instructions|Warning: (?:apply_patch was requested|The maximum number of unified)"
)
_LONE_TAG = re.compile(r"</?[a-z_]{1,40}(?: [^<>\n]{0,4096})?>")
_OPENING_HEADING = re.compile(r"#{1,4} (?P<title>[^\n]{1,200}?)(?P<colon>:?)[ \t\r]{0,9}(?:\n|\Z)")
_ITEMS = re.compile(r"\s*(?:#{2,4} |[-*] |<|```|\Z)")
_FIRST_PERSON = re.compile(r"(?i)\b(?:i|we|our)\b")
_COMMENT = re.compile(r"^(?:Comment|Annotation):[ \t]{0,9}\n?((?:(?!#{1,4} ).*\n?)++)", re.MULTILINE)
_MENTIONED_FILE = re.compile(r"^## ([^\n]{1,300}?): (?:/|[A-Za-z]:|\\\\)", re.MULTILINE)
_PLAN_HANDED_OVER = re.compile(
    r"(?i)(?=[^\n#]{0,600}\bplan\b)[^\n]{1,1000}\n\s{0,9}(?:<\w{1,40}>\s{0,9})?(?:#|##(?= \S+ \S)) (.+)"
)
_GOAL_SET = re.compile(r'^[^\n"]{0,80}\bgoal: (".*")[ \t]{0,9}$', re.MULTILINE)
_OBJECTIVE = re.compile(r"<(\w{0,20}objective)>")


class Input(NamedTuple):
    """A text in the user's role, taken apart."""

    request: str = ""
    remark: str = ""  # what else the person wrote, such as comments on a diff
    note: str = ""  # what a program delivered, or what may be anyone's
    relayed_by: str = ""  # the tag in which the request was passed on, from another thread or from speech
    is_typed: bool = True  # otherwise the request only names what was attached
    as_one_text: str = ""  # the request in a record that runs its blocks together, if that differs

    @property
    def is_empty(self) -> bool:
        return not (self.request or self.note)


def submitted(text: str) -> Input:
    """A text that Codex recorded as the person's input. An app may have added to it, or have sent all of it."""
    text = text.strip()
    if text.startswith(SUMMARY_OPENING):
        return Input()
    if (behind_context := _behind_context(text)) is not None:
        return behind_context
    words, sections = inputs.parted(text, _OWN_TAGS)
    if not words and (relay := next(filter(_relays_a_request, sections), None)):
        return _relayed(relay)
    return Input(words, note=inputs.delivered(sections))


def submitted_blocks(blocks: list[str]) -> Input:
    """As `submitted`. A block that is all in a program's tags, beside a typed one, is the app's whatever its name."""
    said = submitted("\n".join(blocks))
    if len(blocks) < 2:
        return said
    added = [block for block in inputs.added_blocks(blocks) if block in said.request]
    typed = submitted("\n".join(block for block in blocks if block not in added)) if added else Input()
    if not typed.request:
        return said
    return typed._replace(note=f"{typed.note}\n{inputs.news_in(added)}".strip(), as_one_text=said.request)


def is_injected(block: str) -> bool:
    """Of a block that only the model is known to have been given."""
    if _UNTAGGED.match(block) or is_lone_tag(block) or wrappers.announced(block):
        return True
    words, sections = wrappers.split(block, _OWN_TAGS)
    return not words and not any(map(_relays_a_request, sections))


def is_lone_tag(block: str) -> bool:
    """An image stands between two such blocks."""
    return bool(_LONE_TAG.fullmatch(block))


def _behind_context(text: str) -> Input | None:
    """Apps put what is open or selected in front of a heading, and the request behind it."""
    heading = wrappers.REQUEST_HEADING.search(text)
    if not heading:
        return None
    front, request = text[: heading.start()].strip(), text[heading.end() :].strip()
    if front and not heading["addressee"] and not _is_an_apps(front):
        return None
    comments = "\n".join(comment.strip() for comment in _COMMENT.findall(front))
    if request:
        return Input(request, remark=comments)
    return Input(comments or " ".join(f"[{name}]" for name in _MENTIONED_FILE.findall(front)), is_typed=bool(comments))


def _is_an_apps(front: str) -> bool:
    """Apps open with a tag, or with a heading that names the surroundings or brings in a list of items."""
    heading = _OPENING_HEADING.match(front)
    if not heading:
        opening = wrappers.section_at(front, 0)
        return bool(opening and not wrappers.is_a_persons_heading(opening[0].name))
    if wrappers.is_a_persons_heading(heading["title"]) or _FIRST_PERSON.search(heading["title"]):
        return False
    has_items = bool(_ITEMS.match(front, heading.end()))
    if wrappers.names_surroundings(heading["title"]):
        return has_items or bool(heading["colon"])
    return has_items and bool(heading["colon"])


def _relays_a_request(section: Section) -> bool:
    return section.name.endswith("delegation") and "<input>" in section.body


def _relayed(section: Section) -> Input:
    """When speech ends, what is left of it comes with an input that nobody said."""
    request = section.body.partition("<input>")[2].rpartition("</input>")[0].strip()
    if "<" not in request:
        request = html.unescape(request)
    if tag(section.body, "source").endswith("flush"):
        request = ""
    return Input(request, note=html.unescape(tag(section.body, "transcript_delta")), relayed_by=section.name)


def goal_set(block: str) -> str:
    """The goal in Codex's report to the model that the person set one."""
    found = _GOAL_SET.search(block)
    if not found:
        return ""
    try:
        return str(json.loads(found[1], strict=False))
    except ValueError:
        return found[1][1:-1]


def goal_pursued(block: str) -> str:
    """The goal in a block with which Codex has the model go on."""
    opening = block.partition(">")[0]
    found = _OBJECTIVE.search(block) if opening.startswith("<") and "goal" in opening else None
    return html.unescape(tag(block, found[1])) if found else ""


def plan_heading(prompt: str) -> str:
    """The heading of the plan that a prompt hands over after one opening paragraph."""
    found = _PLAN_HANDED_OVER.match(prompt)
    return found[1].strip() if found else ""


def summary(text: str) -> str:
    """A compaction summary without its fixed opening."""
    return text.partition("\n")[2].strip() if text.startswith(SUMMARY_OPENING) else text


def proposed_plan(answer: str) -> str:
    """The plan that an answer puts forward. Its tag stands on a line of its own."""
    return f"\n{answer}".partition("\n<proposed_plan>\n")[2].partition("</proposed_plan>")[0]
