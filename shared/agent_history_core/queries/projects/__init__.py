"""Which projects are there?"""

from agent_history_core.declaration import Declaration

DECLARATION = Declaration(
    command="projects",
    tool="",
    description="List the projects with their sessions and turns, the latest first.",
    examples=("projects", "projects --since 2w"),
    request="ListProjects",
    result="ProjectsResult",
    logic="list_projects",
    position=90,
)
