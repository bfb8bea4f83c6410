"""Keeping the imports of earlier releases working. Nothing else in the product uses the old names.

Standard library only, and light: every process imports this.
"""

import os
import sys
from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec

_CORE = "agent_history_core"

# For each module of 0.1.0 that moved, the modules that now hold its names.
MOVED = {
    "commandline": "frontends.commandline",
    "files": "system.files",
    "limits": "system.limits",
    "mcp_server": "frontends.mcp",
    "mcp_server.connection": "frontends.mcp.connection",
    "mcp_server.tools": "frontends.mcp.tools",
    "protocol": "transport.protocol",
    "zstd": "system.zstd",
    "sources.jsonl": "sources.formats.decoding",
    "sources.lookups": "sources.own_calls",
    "index.archive": "index.store.archive index.store.archive_file",
    "index.assembly": "index.refresh.assembly",
    "index.backlog": "index.refresh.backlog",
    "index.database": "index.store.database index.store.schema index.store.versions index.meta",
    "index.derive": "released.derived index.projections.entities",
    "index.forget": "index.store.forget",
    "index.forks": "index.store.forks",
    "index.plan": "index.refresh.plan",
    "index.postings": "released.derived",
    "index.reader": "index.refresh.reader",
    "index.scan": "system.stamps sources.formats.files",
    "index.schema": "index.store.schema index.store.migrations index.passages released.derived"
    " index.projections.text index.projections.commands",
    "index.sessions": "index.store.sessions",
    "index.titles": "index.refresh.titles",
    "index.worker": "index.refresh.worker",
    "index.writer": "index.store.writer",
    "queries.aftermath": "queries.fixes.follow_up",
    "queries.asking": "queries.common.asking_turn",
    "queries.excerpts": "queries.common.excerpts",
    "queries.history": "released.history queries.common.history",
    "queries.links": "queries.common.entity_graph",
    "queries.projects": "queries.common.projects",
    "queries.question": "queries.common.question queries.common.query_text",
    "queries.ranking": "queries.common.ranking",
    "queries.runs": "queries.common.command_runs",
    "queries.scope": "queries.common.scope",
    "queries.skill_text": "queries.skills.wording",
    "queries.spelling": "queries.common.spelling",
    "queries.times": "queries.common.times",
    "queries.verify": "queries.status.verify",
    "queries.workflows": "queries.skills.workflows",
    "render": "released.render",
    "render.findings": "released.render",
    "render.sessions": "released.render",
    "render.state": "released.render",
    "render.style": "queries.common.style",
    # These became packages of the same name, each of which calls `moved_names`.
    "sources": "sources.base sources.claude.source sources.codex.source",
    "sources.claude": "sources.claude.source sources.claude.parser",
    "sources.codex": "sources.codex.source sources.codex.parser",
    "queries.file_history": "queries.file_history.logic",
    "queries.fixes": "queries.fixes.logic",
    "queries.graph": "queries.graph.logic",
    "queries.listing": "queries.listing.logic",
    "queries.recent": "queries.recent.logic",
    "queries.search": "queries.search.logic",
    "queries.skills": "queries.skills.logic",
    "queries.status": "queries.status.logic",
    "queries.transcript": "queries.transcript.logic",
}


def _successors(old: str) -> list[ModuleType]:
    return [import_module(f"{_CORE}.{name}") for name in MOVED[old.removeprefix(f"{_CORE}.")].split()]


def moved_names(old: str) -> Callable[[str], object]:
    """A module's `__getattr__`, which finds each name where it lives now."""

    def find(name: str) -> object:
        folders = vars(sys.modules[old]).get("__path__", ())
        is_submodule = any(
            os.path.exists(os.path.join(folder, entry)) for folder in folders for entry in (name, f"{name}.py")
        )
        if not name.startswith("__") and not is_submodule:
            _refuse_an_older_process()
            for module in _successors(old):
                if hasattr(module, name):
                    return getattr(module, name)
        raise AttributeError(f"module {old!r} has no attribute {name!r}")

    return find


def _refuse_an_older_process() -> None:
    """A server of 0.1.0 imports each query on first use, so after an upgrade it can land here with its own code loaded.

    It shows this error to its caller, and if it is the daemon, starts itself again.
    """
    if _MovedModules not in sys.meta_path:
        from agent_history_core.errors import NewerIndexError

        raise NewerIndexError("agent-history-mcp was upgraded while it ran; ask again, or else restart this agent")


class _MovedModules:
    """Python's import system asks this last, for a module that it did not find."""

    @classmethod
    def find_spec(cls, name: str, path: object = None, target: object = None) -> "ModuleSpec | None":
        if not name.startswith(f"{_CORE}.") or name.removeprefix(f"{_CORE}.") not in MOVED:
            return None
        from importlib.machinery import ModuleSpec

        has_children = any(f"{_CORE}.{old}".startswith(f"{name}.") for old in MOVED)
        return ModuleSpec(name, cls, is_package=has_children)  # type: ignore[arg-type]

    @classmethod
    def create_module(cls, spec: object) -> None:
        return None

    @classmethod
    def exec_module(cls, module: ModuleType) -> None:
        successors = _successors(module.__name__)
        if len(successors) == 1 and not hasattr(module, "__path__"):
            sys.modules[module.__name__] = successors[0]  # the same object, so that setting a name works too
        else:
            public = {name for successor in successors for name in vars(successor) if not name.startswith("_")}
            vars(module).update(__getattr__=moved_names(module.__name__), __all__=sorted(public))


def forward_moved_modules() -> None:
    if _MovedModules not in sys.meta_path:
        sys.meta_path.append(_MovedModules)
