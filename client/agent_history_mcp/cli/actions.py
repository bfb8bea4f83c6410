"""The commands that are not queries."""

import os
import shutil
import subprocess
import sys
from argparse import Namespace
from collections.abc import Callable

from agent_history_core import locations
from agent_history_core.errors import HistoryError
from agent_history_core.operations import BY_COMMAND
from agent_history_core.queries.transcript.types import SessionResult
from agent_history_daemon import control
from agent_history_mcp.cli import arguments, client
from agent_history_mcp.setup.commands import setup, uninstall


def daemon(given: Namespace) -> None:
    index = locations.index_path()
    if given.action == "run":
        from agent_history_daemon.lifecycle import run

        run(index)
    elif given.action == "start":
        pid, started = control.start(index)
        print(f"The daemon {'is running' if started else 'was already running'} (pid {pid}).")
    else:
        print("The daemon has stopped." if control.stop(index) else "No daemon was running.")


def resume(given: Namespace) -> None:
    session = client.ask(BY_COMMAND["show"], {"session_id": given.session_id, "max_chars": 100})
    assert isinstance(session, SessionResult)
    if not session.resume:
        reason = (
            "is archived: its transcript is gone" if session.archived else "has no transcript that its agent can open"
        )
        raise HistoryError(f"session {session.session_id} {reason}; `agent-history show ID --markdown` prints it")
    name, *rest = session.resume.split()
    program = shutil.which(name)
    if not program:
        raise HistoryError(f"`{name}` is not on PATH; run `{session.resume}` in {session.project}")
    command = [os.path.abspath(program), *rest]
    if os.path.isabs(session.project) and os.path.isdir(session.project):
        os.chdir(session.project)
        os.environ["PWD"] = session.project
    else:
        print(f"agent-history: {session.project or 'its folder'} is gone; resuming here", file=sys.stderr, flush=True)
    if sys.platform == "win32":
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


def completion(given: Namespace) -> None:
    import shtab

    print(shtab.complete(arguments.build(), shell=given.shell))


ACTIONS: dict[str, Callable[[Namespace], None]] = {
    "daemon": daemon,
    "resume": resume,
    "completion": completion,
    "setup": lambda given: setup(given.dry_run, given.yes, given.archive),
    "uninstall": lambda given: uninstall(given.dry_run, given.yes, given.purge),
}
