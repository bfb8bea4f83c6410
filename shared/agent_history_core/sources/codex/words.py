"""Telling the person's words from what Codex injects under the same role."""

import re

# The openings of texts that the person did not type: instructions, one of Codex's own tags, or a warning.
_INJECTED = re.compile(
    r"# AGENTS\.md instructions"
    r"|<(?:environment_context|skill|user_shell_command|user_instructions|turn_aborted|subagent_notification"
    r"|hook_prompt|recommended_plugins|user_action|permissions instructions|collaboration_mode|goal_context"
    r"|INSTRUCTIONS|image|/image)[ >]"
    r"|Warning: (?:apply_patch was requested|The maximum number of unified exec)"
)
_EDITOR_CONTEXT = ("# Context from my IDE setup:", "# Files mentioned by the user:")
_REQUEST = "## My request for Codex:"
SUMMARY_OPENING = "Another language model started to solve this problem"


def typed(text: str) -> str:
    """What the person typed, or nothing."""
    text = text.strip()
    if text.startswith(_EDITOR_CONTEXT) and _REQUEST in text:
        return text.partition(_REQUEST)[2].strip()
    return "" if _INJECTED.match(text) or text.startswith(SUMMARY_OPENING) else text


def summary(text: str) -> str:
    """A compaction summary without its fixed opening."""
    return text.partition("\n")[2].strip() if text.startswith(SUMMARY_OPENING) else text


def proposed_plan(answer: str) -> str:
    """The plan that an answer puts forward. Its tag stands on a line of its own."""
    return f"\n{answer}".partition("\n<proposed_plan>\n")[2].partition("</proposed_plan>")[0]
