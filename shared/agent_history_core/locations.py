"""Where things are. It follows from the index path and HOME alone, since Codex strips its servers' environment.

Standard library only: the shim imports this.
"""

import os

from agent_history_core.released.agents import AgentTable
from agent_history_core.sources import SPECS
from agent_history_core.sources.spec import AgentSpec, HomeVariable
from agent_history_core.system.editors import in_each_editor

INDEX_VARIABLE = "AGENT_HISTORY_GRAPH_DB"
AGENTS = AgentTable()
Root = tuple[str, str]  # the agent's name and its home
Place = tuple[str, str]  # the same as it was given. `root` resolves it, to another home if a link has changed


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
    return source, os.path.realpath(_home_at(source, path))


def _home_at(source: str, path: str) -> str:
    path, folders = expand(path), SPECS[source].folders
    if os.path.basename(path) in folders and not os.path.isdir(os.path.join(path, folders[0])):
        return os.path.dirname(path)
    return path


def _real_path(path: str, known: dict[str, str]) -> str:
    """As `os.path.realpath`, for many paths that begin alike. Most agents' homes are absent, and should cost little."""
    if path not in known:
        parent, _, name = path.rpartition(os.sep)
        if os.name == "nt" or not parent or os.path.islink(path):
            known[path] = os.path.realpath(path)
        else:
            known[path] = _real_path(parent, known).rstrip(os.sep) + os.sep + name
    return known[path]


def transcript_folders(home: Root) -> list[str]:
    source, path = home
    return [os.path.join(path, folder) for folder in SPECS[source].folders]


def is_present(home: Root) -> bool:
    """Whether there is history there. A home that is not present is away, and what was indexed from it stays."""
    source, path = home
    if any(os.path.isdir(folder) for folder in transcript_folders(home)):
        return True
    spec = SPECS[source]
    if spec.project_file:
        return os.path.exists(path)
    return spec.holds_history is not None and spec.holds_history(path)


def _named_place(spec: AgentSpec, variable: HomeVariable) -> Place:
    return spec.name, expand(os.path.join(os.environ[variable.name], variable.below))


def _moved_place(spec: AgentSpec) -> Place | None:
    """The home that the environment puts in the place of the default ones."""
    moving = (variable for variable in spec.variables if not variable.adds and os.environ.get(variable.name))
    return next((_named_place(spec, variable) for variable in moving), None)


def _added_places(spec: AgentSpec) -> list[Place]:
    """A relative value is the agent's own affair: it is not taken from the current folder."""
    adding = (variable for variable in spec.variables if variable.adds)
    return [_named_place(spec, variable) for variable in adding if os.path.isabs(os.environ.get(variable.name, ""))]


def _named_places() -> list[Place]:
    return [place for spec in SPECS.values() for place in (_moved_place(spec), *_added_places(spec)) if place]


def named_roots() -> list[Root]:
    """The homes that the environment names."""
    return roots_at(_named_places())


def caller_places() -> list[Place]:
    """Each agent's homes for this process, present or not: those that the environment names, or else the defaults."""
    found = _named_places()
    for spec in SPECS.values():
        defaults = spec.fixed_homes if _moved_place(spec) else spec.homes + spec.fixed_homes
        found += [(spec.name, expand(path)) for path in defaults]
    return found


def roots_by_place(places: list[Place]) -> dict[Place, Root]:
    """A place that stands for one in every editor gives one in each editor that is installed now."""
    known: dict[str, str] = {}
    spelt_out = sorted({(source, each) for source, path in places for each in in_each_editor(path)})
    return {place: (place[0], _real_path(_home_at(*place), known)) for place in spelt_out}


def roots_at(places: list[Place]) -> list[Root]:
    return sorted(set(roots_by_place(places).values()))


def present_roots_at(places: list[Place]) -> list[Root]:
    """Most agents' homes are absent, and cost one call to the system each."""
    spelt_out = [(source, each) for source, path in places for each in in_each_editor(path)]
    return list(filter(is_present, roots_at([place for place in spelt_out if _may_be_present(*place)])))


def _may_be_present(source: str, path: str) -> bool:
    """A transcript folder stands for its home, which may have another."""
    return os.access(path, os.F_OK) or path.endswith(SPECS[source].folders)


def caller_roots() -> list[Root]:
    return roots_at(caller_places())


def is_expected(home: Root) -> bool:
    """Whether a home deserves a mention while nothing is there. Those of agents that few people have do not."""
    spec = SPECS[home[0]]
    return spec.always_listed and home not in [root(spec.name, path) for path in spec.homes[1:]]


def absolute_variables() -> dict[str, str]:
    """The variables that move a home, with values that hold in any folder."""
    moving = (variable.name for spec in SPECS.values() for variable in spec.variables if not variable.adds)
    return {name: expand(os.environ[name]) for name in moving if os.environ.get(name)}
