"""The longest prompt as text."""

from agent_history_core.queries.longest.types import LongestResult

from agent_history_core.queries.common.style import Style


def render(result: LongestResult, style: Style) -> str:
    return style.page(result, [[f"Longest: {result.prompt}"]] if result.prompt else [], "No prompts.")
