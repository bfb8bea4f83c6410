"""Where does this session stand, so that another agent can go on?"""

from agent_history_core.declaration import Declaration

DECLARATION = Declaration(
    command="handoff",
    tool="handoff",
    description="Brief for going on with a session: goal, the user's instructions, plan, commits, changed files, "
    "last test and last words.",
    examples=("handoff", "handoff 7c1e0a52", "handoff --project ~/bakery --to AGENT"),
    request="Handoff",
    result="HandoffResult",
    logic="handoff",
    hint="To go on with earlier work, or after a compaction (session_id=current): handoff.",
    position=55,
    leaves_out_asking_turn=True,
)
