"""Jotter, an invented agent that keeps each chat as one JSON document."""

from agent_history_core.sources.spec import AgentSpec, HomeVariable

SPEC = AgentSpec(
    name="jotter",
    title="Jotter",
    source="Jotter",
    homes=("~/.jotter",),
    folders=("chats",),
    variables=(HomeVariable("JOTTER_HOME"),),
    resume="jotter open",
)
