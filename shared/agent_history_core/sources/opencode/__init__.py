"""opencode: small JSON files up to 1.1, and from then on rows in a database, in two layouts."""

import os

from agent_history_core.sources.spec import AgentSpec, HomeVariable


def is_database(name: str) -> bool:
    """`opencode.db`, a channel's `opencode-NAME.db`, or whatever name OPENCODE_DB gives."""
    return name.endswith(".db")


def _holds_history(home: str) -> bool:
    """OPENCODE_DB can name a database elsewhere, which is then a home by itself."""
    try:
        return any(map(is_database, os.listdir(home))) or os.path.isdir(os.path.join(home, "storage", "session"))
    except NotADirectoryError:
        return os.path.isfile(home)
    except OSError:
        return False


SPEC = AgentSpec(
    name="opencode",
    title="opencode",
    source="Opencode",
    homes=("~/.local/share/opencode",),
    variables=(HomeVariable("XDG_DATA_HOME", below="opencode"), HomeVariable("OPENCODE_DB", adds=True)),
    holds_history=_holds_history,
    resume="opencode --session",
    start="opencode --prompt",
    never_opened=("auth.json", "mcp-auth.json"),
)
