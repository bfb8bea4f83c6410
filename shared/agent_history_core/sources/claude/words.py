"""Telling the person's words from what Claude Code injects under the same role."""

import re

from agent_history_core.sources.events import Kind, Message
from agent_history_core.sources.values import tag, without_tag

# Tags whose sections are added to what the person typed.
_WRAPPERS = ("system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics", "user-prompt-submit-hook")
# The openings of texts that the person did not type at all.
_INJECTED = (
    "<local-command-",
    "<system-reminder>",
    "<bash-stdout>",
    "<bash-stderr>",
    "<task-notification>",
    "<teammate-message",
    "[Request interrupted by user",
    "Stop hook feedback:",
    "Caveat: The messages below were generated",
    "Base directory for this skill:",
    "This slash command can only be invoked by Claude",
    "Unknown slash command:",
    "Unknown skill:",
)
_BARE_COMMAND = re.compile(r"/[\w:-]+")
# That a background task has begun, or that a tool can now be called.
_NOTICE = re.compile(r'\{"task_id":"\w+",.*"task_type":"\w+"\}|Tool loaded\.', re.DOTALL)
# The openings of what stands for the person's reply to a question that got none.
_NO_REPLY = re.compile(r"No response after \d+s|The user wants to clarify these questions")
SUMMARY_OPENING = "This session is being continued from a previous conversation"


def slash_command(text: str) -> str:
    """`/name`, if the text is the record of a slash command."""
    if text.lstrip().startswith(("<command-name>", "<command-message>")):
        return "/" + (tag(text, "command-name") or tag(text, "command-message")).lstrip("/")
    return ""


def typed(text: str) -> str:
    """What the person typed, or nothing. A slash command counts only with its arguments."""
    if "<" in text:
        for wrapper in _WRAPPERS:
            text = without_tag(text, wrapper)
    text = text.strip()
    if name := slash_command(text):
        arguments = tag(text, "command-args")
        return f"{name} {arguments}" if arguments else ""
    return "" if text.startswith(_INJECTED) or _BARE_COMMAND.fullmatch(text) else text


def is_notice(text: str) -> bool:
    """Of a text that is recorded just as a prompt is."""
    return bool(_NOTICE.fullmatch(text))


def reply(text: str) -> Message:
    """The person's reply to a question or to a request for permission, unless Claude Code wrote it for them."""
    return Message(Kind.NOTE if _NO_REPLY.match(text) else Kind.REMARK, text)


def report(text: str) -> str:
    """What another agent reported, if the text is such a delivery."""
    text = text.lstrip()
    if text.startswith("<task-notification>"):
        return tag(text, "result")
    if text.startswith("<teammate-message"):
        after_opening = text.partition(">")[2]
        body = after_opening.partition("</teammate-message>")[0].strip()
        return "" if body.startswith("{") else body
    return ""


def summary(text: str) -> str:
    """A compaction summary without the fixed words around it."""
    if text.startswith(SUMMARY_OPENING):
        text = text.partition("\n")[2].strip() or text
    text = without_tag(text, "system-reminder")
    return text.partition("\nIf you need specific details from before")[0].strip()
