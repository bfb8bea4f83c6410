"""Who wrote this, and why?"""

from agent_history_core.declaration import Declaration

DECLARATION = Declaration(
    command="blame",
    tool="blame",
    description="Trace a line, symbol, commit or pull request to the turn that made it: diff, request and reason.",
    examples=("blame src/cache.py:42", "blame evict_oldest", "blame 3f9c2ab", "blame PR 12"),
    request="Blame",
    result="BlameResult",
    logic="blame",
    hint="Why a line, symbol, commit or PR exists: blame.",
    position=45,
)
