"""The state of the index as text."""

from itertools import groupby

import msgspec

from agent_history_core import __version__
from agent_history_core.queries.common.style import Style, count, size
from agent_history_core.queries.common.types import IndexState
from agent_history_core.queries.status.types import HookState, RootState, StatusResult

_VERIFIED = {None: "", True: "the index matches its sources", False: "no"}
_TRUST: dict[str | None, str] = {"changed": "changed since it was trusted", "unknown": "trust unknown"}
_NOT_INSTALLED = "not installed"
_MOST_NAMED_ROOTS = 6  # of one agent


def render(result: StatusResult, style: Style) -> str:
    lines = [style.paint(f"agent-history {__version__}", "bold"), *facts(result, style)]
    problems = [
        [
            *style.lines(f"Problem: {problem.message}", look="yellow"),
            *(line for path in problem.paths[:5] for line in style.lines(style.path(path), "   ", "dim")),
            *style.lines(problem.advice, "   "),
        ]
        for problem in result.problems
    ]
    without_index_notes = msgspec.structs.replace(result, index=IndexState())
    return style.page(without_index_notes, [lines, *(problems or [["No problems."]])])


def facts(result: StatusResult, style: Style) -> list[str]:
    agents = ", ".join(f"{number:,} {source}" for source, number in result.sessions_by_source.items())
    not_read = ", ".join(result.agents_not_read)
    archive = "on" if result.archive else "off"
    return [
        *style.field("Mode", _mode(result), look="green" if result.mode == "daemon" else ""),
        *style.field("Roots", style.joined(_roots(result.roots, style))),
        *style.field("Not read", not_read and f"{not_read} (see `agents` in the settings)"),
        *style.field("Sessions", f"{result.sessions:,} ({agents}) in {count(result.files, 'file')}"),
        *style.field("Backlog", count(result.pending, "file") if result.pending else "none"),
        *style.field("Index", f"{style.path(result.index_path)} ({size(result.index_bytes)})"),
        *style.field("Last update", style.date(result.last_update) if result.last_update else "never"),
        *style.field("Archive", f"{archive}; {count(result.archived_sessions, 'session')} kept past deletion"),
        *style.field("Forgotten", count(len(result.forgotten), "session") if result.forgotten else ""),
        *style.field("MCP server", _by_agent(result.registrations, style)),
        *style.field("Skill", _by_agent(result.skills, style)),
        *style.field("Hooks", _hooks(result.hooks, style)),
        *style.field("Service", result.service),
        *style.field("Verified", _VERIFIED[result.verified]),
    ]


def _mode(result: StatusResult) -> str:
    daemon = result.daemon
    if result.mode == "daemon":
        return f"daemon (pid {daemon.pid}), watcher: {daemon.watcher}"
    if daemon.running:
        return f"inline (the daemon, pid {daemon.pid}, does not serve this caller)"
    return "inline (no daemon is running)"


def _by_agent(states: dict[str, str], style: Style) -> str:
    return style.joined([f"{agent}: {state}" for agent, state in states.items()])


def _hooks(hooks: list[HookState], style: Style) -> str:
    """An agent's hooks that are in the same state are named together."""
    if hooks and all(hook.state == _NOT_INSTALLED for hook in hooks):
        return "not installed (`agent-history setup --hooks` adds them)"
    groups: dict[tuple[str, str], list[HookState]] = {}
    for hook in hooks:
        groups.setdefault((hook.agent, _hook_state(hook)), []).append(hook)
    return style.joined([f"{agent}: {state} ({_occasions(group)})" for (agent, state), group in groups.items()])


def _hook_state(hook: HookState) -> str:
    if hook.state == "switched off":
        return f"switched off by {hook.reason}"
    return ", ".join(filter(None, [hook.state, _TRUST.get(hook.trust, hook.trust)]))


def _occasions(hooks: list[HookState]) -> str:
    if hooks[0].state == _NOT_INSTALLED:
        return ", ".join(hook.occasion for hook in hooks)
    return "times spoken: " + ", ".join(f"{hook.occasion} {hook.times_spoken:,}" for hook in hooks)


def _roots(roots: list[RootState], style: Style) -> list[str]:
    """An agent can have a home in each project. `--json` names them all."""
    lines = []
    for source, group in groupby(roots, key=lambda root: root.source):
        own = list(group)
        usual = [root for root in own if root.exists and root.scanned]
        if len(usual) > _MOST_NAMED_ROOTS:
            lines.append(f"{source} in {len(usual):,} folders ({count(sum(root.files for root in usual), 'file')})")
            own = [root for root in own if root not in usual]
        lines += [_root(root, style) for root in own]
    return lines


def _root(root: RootState, style: Style) -> str:
    state = count(root.files, "file") if root.exists else "no history there"
    if not root.scanned:
        state += "; indexed for another caller"
    return f"{root.source} {style.path(root.path)} ({state})"
