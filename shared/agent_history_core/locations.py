"""Where things are. It follows from the index path and HOME alone, since Codex strips its servers' environment.

Standard library only: the shim imports this.
"""

import os

INDEX_VARIABLE = "AGENT_HISTORY_GRAPH_DB"
# For each agent: the variables that name its home, its default home, and the folders in it that hold transcripts.
AGENTS = {
    "claude": (("CLAUDE_PATH", "CLAUDE_CONFIG_DIR"), "~/.claude", ("projects",)),
    "codex": (("CODEX_PATH", "CODEX_HOME"), "~/.codex", ("sessions", "archived_sessions")),
}
Root = tuple[str, str]  # the agent's name and its home


def expand(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))


def data_home() -> str:
    return expand("~/.agent-history-mcp")


def config_path() -> str:
    return os.path.join(data_home(), "config.toml")


def default_index_path() -> str:
    return os.path.realpath(os.path.join(data_home(), "history_graph.sqlite"))


def index_path() -> str:
    given = os.environ.get(INDEX_VARIABLE)
    return os.path.realpath(expand(given)) if given else default_index_path()


def forgotten_path(index: str) -> str:
    return index.removesuffix(".sqlite") + ".forgotten.json"


def archive_path(index: str) -> str:
    return index.removesuffix(".sqlite") + ".archive.sqlite"


def runtime_path(index: str, name: str) -> str:
    """A file in the private folder that holds an index's endpoint, locks and log."""
    return os.path.join(index + ".d", name)


def make_runtime_folder(index: str) -> None:
    os.makedirs(os.path.dirname(index), mode=0o700, exist_ok=True)
    os.makedirs(index + ".d", mode=0o700, exist_ok=True)


def root(source: str, path: str) -> Root:
    """An agent's home, given the home itself or its transcript folder."""
    path, folders = expand(path), AGENTS[source][2]
    if os.path.basename(path) in folders and not os.path.isdir(os.path.join(path, folders[0])):
        path = os.path.dirname(path)
    return source, os.path.realpath(path)


def transcript_folders(home: Root) -> list[str]:
    return [os.path.join(home[1], folder) for folder in AGENTS[home[0]][2]]


def is_present(home: Root) -> bool:
    return any(os.path.isdir(folder) for folder in transcript_folders(home))


def named_roots() -> list[Root]:
    """The homes that the environment names."""
    found = []
    for source, (variables, _, _) in AGENTS.items():
        if path := next(filter(None, map(os.environ.get, variables)), None):
            found.append(root(source, path))
    return found


def caller_roots() -> list[Root]:
    """Each agent's home for this process: the one that the environment names, or else the default."""
    named = named_roots()
    defaults = [root(source, spec[1]) for source, spec in AGENTS.items()]
    if is_present(other := root("claude", "~/.config/claude")):
        defaults.append(other)
    return sorted(named + [home for home in defaults if home[0] not in dict(named)])
