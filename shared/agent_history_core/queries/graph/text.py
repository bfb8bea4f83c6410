"""Related sessions as text."""

from agent_history_core.queries.common.style import Style, clip
from agent_history_core.queries.graph.types import GraphResult


def render(result: GraphResult, style: Style) -> str:
    sections = [
        [
            *style.heading(
                number, found, f"Score: {found.score:.2f}", "" if found.text_match else "shares no word with the query"
            ),
            *style.field("Problem", found.problem),
            *style.field("Why", ", ".join(clip(name, 80) for name in found.why)),
            *style.field("Related", ", ".join(clip(name, 60) for name in found.related)),
        ]
        for number, found in enumerate(result.results, 1)
    ]
    return style.page(result, sections, "No related sessions.")
