"""Suggested skills as text."""

from agent_history_core.queries.common.style import Style, clip
from agent_history_core.queries.common.types import ID_CHARS
from agent_history_core.queries.skills.types import SkillsResult


def render(result: SkillsResult, style: Style) -> str:
    if result.draft:
        return result.draft.rstrip("\n")
    sections = [
        [
            *style.lines(f"{number}. {skill.title}", look="bold"),
            *style.field("Id", f"{skill.id} · {skill.slug} · confidence {skill.confidence:.2f}", look="cyan"),
            *style.field("Why", skill.why),
            *style.field("When", style.joined(skill.when_to_use)),
            *style.field("Steps", style.joined([clip(step, 160) for step in skill.steps], " → ")),
            *style.field("Failures", style.joined([clip(failure, 140) for failure in skill.failures])),
            *style.field("Evidence", ", ".join(session.session_id[:ID_CHARS] for session in skill.evidence[:4])),
        ]
        for number, skill in enumerate(result.results, 1)
    ]
    empty = "No workflow that is worth a skill recurs in three or more independent sessions."
    return style.page(result, sections, empty, f"For a SKILL.md to review: {style.more(draft='ID')}.")
