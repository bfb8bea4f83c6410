"""What does the work in this project turn on?"""

from agent_history_core.declaration import Declaration

DECLARATION = Declaration(
    command="overview",
    tool="",
    description="Show a project's most changed files, and the files and errors that connect its sessions.",
    examples=("overview", "overview --project ~/code/shop --limit 30"),
    request="ProjectOverview",
    result="OverviewResult",
    logic="project_overview",
    position=95,
)
