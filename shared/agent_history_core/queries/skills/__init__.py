"""Which workflows keep coming back?"""

from agent_history_core.declaration import Declaration
from agent_history_core.released import moved_names

DECLARATION = Declaration(
    command="skills",
    tool="suggest_skills",
    description="Suggest skills from workflows that recur in three or more independent sessions. Writes no file.",
    examples=("skills --project .", "skills --draft 1a2b3c4d > SKILL.md"),
    request="SuggestSkills",
    result="SkillsResult",
    logic="suggest_skills",
    position=60,
    takes_much_memory=True,
)
__getattr__ = moved_names(__name__)
