"""What does history teach about this project?"""

from agent_history_core.declaration import Declaration

DECLARATION = Declaration(
    command="lessons",
    tool="project_lessons",
    description="A project's lessons: recurring failures with their cures, the user's rules, and working commands.",
    examples=("lessons --project .", "lessons --project . --markdown", "lessons"),
    request="ProjectLessons",
    result="LessonsResult",
    logic="project_lessons",
    hint="New to a project: project_lessons.",
    position=58,
    markdown=True,
)
