"""Which prompt was the longest?"""

from agent_history_core.declaration import Declaration

DECLARATION = Declaration(
    command="longest",
    tool="longest_prompt",
    description="Find the longest prompt.",
    examples=("longest --project .",),
    request="LongestPrompt",
    result="LongestResult",
    logic="longest_prompt",
    hint="Use longest_prompt to find a long request.",
)
