"""The commands that are not queries."""

from argparse import Namespace
from collections.abc import Callable

from agent_history_core import locations
from agent_history_core.errors import UsageError
from agent_history_core.frontends import commandline
from agent_history_core.operations import BY_COMMAND
from agent_history_core.queries.handoff.types import HandoffResult
from agent_history_core.queries.transcript.types import SessionResult
from agent_history_core.sources import SPECS
from agent_history_daemon import control
from agent_history_mcp.cli import arguments, client, launch
from agent_history_mcp.setup import service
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
        if (manager := service.manager()).after_a_stop and manager.is_loaded():
            print(manager.after_a_stop)


def resume(given: Namespace) -> None:
    session = client.ask(BY_COMMAND["show"], {"session_id": given.session_id, "max_chars": 100})
    assert isinstance(session, SessionResult)
    start = launch.resuming(session)
    start()


def hand_over(given: Namespace) -> None:
    """`handoff --to AGENT`."""
    if given.json:
        raise UsageError("--to starts an agent, and does not go with --json")
    command = launch.located(SPECS[given.to].start, "install it, or leave out --to and paste the brief")
    operation = BY_COMMAND["handoff"]
    result = client.ask(operation, commandline.values(operation, given))
    assert isinstance(result, HandoffResult)
    start = launch.handing_over(result, command, "leave out --to and paste the brief")
    start()


def hook(given: Namespace) -> None:
    from agent_history_mcp.hook import main

    main()


def completion(given: Namespace) -> None:
    import shtab

    print(shtab.complete(arguments.build(), shell=given.shell))


ACTIONS: dict[str, Callable[[Namespace], None]] = {
    "daemon": daemon,
    "resume": resume,
    "handoff": hand_over,
    "hook": hook,
    "completion": completion,
    "setup": lambda given: setup(given.dry_run, given.yes, given.archive, given.hooks),
    "uninstall": lambda given: uninstall(given.dry_run, given.yes, given.purge),
}
