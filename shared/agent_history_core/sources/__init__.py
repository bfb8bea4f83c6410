"""One folder for each agent, and the registry that finds them.

Importing this costs the standard library alone, since the shim reads the specs. A source, with its parser, is imported
when it is first used, so an agent that is not installed costs nothing more.
"""

from collections.abc import Iterator, MutableMapping
from importlib import import_module
from typing import TYPE_CHECKING

from agent_history_core.released import moved_names
from agent_history_core.sources.spec import AgentSpec
from agent_history_core.system.plugins import folders_of

if TYPE_CHECKING:
    from agent_history_core.sources.interface import AgentSource

_SPECS_BY_PACKAGE: dict[str, AgentSpec] = folders_of(__name__, "SPEC")
SPECS = {spec.name: spec for spec in _SPECS_BY_PACKAGE.values()}


class _Sources(MutableMapping[str, "AgentSource"]):
    """Each agent's source, by the agent's name."""

    def __init__(self) -> None:
        # Until its first use, a source stands here as the name of its package.
        self._sources: dict[str, AgentSource | str] = {spec.name: name for name, spec in _SPECS_BY_PACKAGE.items()}

    def __getitem__(self, name: str) -> "AgentSource":
        source = self._sources[name]
        if not isinstance(source, str):
            return source
        loaded: AgentSource = getattr(import_module(f"{source}.source"), SPECS[name].source)()
        self._sources[name] = loaded
        return loaded

    def __setitem__(self, name: str, source: "AgentSource") -> None:
        self._sources[name] = source

    def __delitem__(self, name: str) -> None:
        del self._sources[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._sources)

    def __len__(self) -> int:
        return len(self._sources)


SOURCES = _Sources()
__getattr__ = moved_names(__name__)
