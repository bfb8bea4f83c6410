"""The commands, with their help."""

import argparse
import sys
from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn

from agent_history_core import __version__
from agent_history_core.frontends import commandline
from agent_history_core.operations import BY_COMMAND, OPERATIONS
from agent_history_core.sources import SPECS

_OVERVIEW = "Search what your coding agents have done before. Everything stays on this machine."
_EXAMPLES = ("setup", "search 'how did we fix the redis timeout'", "recent --since yesterday", "--sample search redis")
_HANDOFF = BY_COMMAND["handoff"]
_PICK_KEYS = """\
Up, Down      Select a session
PgUp, PgDn    Scroll the preview
Tab           Switch between this project and all
Enter         Resume it; in $(agent-history pick), print its id
Ctrl-R        Read it
Ctrl-O        Hand it off to another agent
Ctrl-X        Print its id
Esc           Go back, or quit"""


class _Formatter(argparse.RawDescriptionHelpFormatter):
    """Wraps a description, but leaves the lines of the examples and the keys as they are."""

    def _fill_text(self, text: str, width: int, indent: str) -> str:
        if text.startswith("examples:") or text == _PICK_KEYS:
            return super()._fill_text(text, width, indent)
        return argparse.HelpFormatter._fill_text(self, text, width, indent)


class _Parser(argparse.ArgumentParser):
    """Reports a mistake in one line, without the usage."""

    def error(self, message: str) -> NoReturn:
        problem = message.partition(" (choose from")[0] if "COMMAND" in message else message
        if message.endswith((": QUERY", ": ERROR")):  # it is missing, perhaps because it was taken for an option
            problem += "; put -- before one that begins with a dash"
        sys.stderr.write(f"{self.prog}: {problem} (see {self.prog} --help)\n")
        sys.exit(2)


def _examples(lines: tuple[str, ...]) -> str:
    return "examples:\n" + "\n".join(f"  agent-history {line}" for line in lines)


def _daemon_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "action", choices=("run", "start", "stop"), help="run: in the foreground; start: in the background"
    )


def _setup_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="Show the plan, and write nothing")
    parser.add_argument("--yes", "-y", action="store_true", help="Ask nothing")
    parser.add_argument("--archive", action="store_true", help="Keep sessions after their agent deletes them")
    parser.add_argument("--hooks", action="store_true", help="Install the hooks, which bring up history unasked")


def _uninstall_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="Show the plan, and remove nothing")
    parser.add_argument("--yes", "-y", action="store_true", help="Ask nothing")
    parser.add_argument("--purge", action="store_true", help="Also delete the index, the archive and the settings")


def _resume_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("session_id", metavar="ID", help="Session id, or a unique prefix of it")


def _handoff_arguments(parser: argparse.ArgumentParser) -> None:
    commandline.add_arguments(_HANDOFF, parser)
    parser.add_argument(
        "--to",
        choices=[spec.name for spec in SPECS.values() if spec.start],
        default=argparse.SUPPRESS,
        help="Start this agent with the brief, in the session's folder",
    )


def _pick_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", nargs="*", metavar="QUERY", help="Words to begin with, or a session's id")
    parser.add_argument_group("keys", _PICK_KEYS)


def _web_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=0, metavar="N", help="The port to serve on (default: a free one)")
    parser.add_argument("--no-open", action="store_true", help="Print the address, and open no browser")


def _completion_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "fish"), help="The shell to print a script for")


# Each command's description, its examples, and the function that adds its arguments.
COMMANDS: dict[str, tuple[str, tuple[str, ...], Callable[[argparse.ArgumentParser], None]]] = {
    **{op.command: (op.description, op.examples, partial(commandline.add_arguments, op)) for op in OPERATIONS},
    "handoff": (_HANDOFF.description, _HANDOFF.examples, _handoff_arguments),
    "resume": ("Open a session in its own agent and folder.", ("resume 7c1e0a52",), _resume_arguments),
    "pick": (
        "Pick a session as you type, then resume it, read it or hand it off.",
        ("pick", "pick redis timeout", "--sample pick"),
        _pick_arguments,
    ),
    "web": (
        "Browse your history on a local web page. It only reads, and serves until Ctrl-C.",
        ("web", "web --port 8765 --no-open", "--sample web"),
        _web_arguments,
    ),
    "setup": (
        "Register the server and the skill with each agent, install the service, and build the index.",
        ("setup", "setup --hooks", "setup --yes --archive"),
        _setup_arguments,
    ),
    "uninstall": (
        "Undo setup. The data stays unless --purge is given.",
        ("uninstall", "uninstall --yes --purge"),
        _uninstall_arguments,
    ),
    "daemon": (
        "Run, start or stop the daemon that keeps the index current.",
        ("daemon start", "daemon stop"),
        _daemon_arguments,
    ),
    "hook": (
        "Answer an agent's hook. It reads the agent's JSON on standard input, and always exits 0. "
        "`setup --hooks` installs it.",
        ("hook < payload.json",),
        lambda parser: None,
    ),
    "completion": ("Print a shell completion script.", ("completion bash >> ~/.bashrc",), _completion_arguments),
}


def _shared_arguments(parser: argparse.ArgumentParser) -> None:
    hidden = argparse.SUPPRESS
    parser.add_argument("--index", metavar="PATH", default=hidden, help="The index to use, like AGENT_HISTORY_GRAPH_DB")
    parser.add_argument(
        "--sample", action="store_true", default=hidden, help="Use the invented sample history instead of yours"
    )


def build(only: str = "") -> argparse.ArgumentParser:
    """The parser, with one command or all. Building them all would add a tenth to each start."""
    options: dict[str, Any] = {"formatter_class": _Formatter, "allow_abbrev": False}
    parser = _Parser(prog="agent-history", description=_OVERVIEW, epilog=_examples(_EXAMPLES), **options)
    parser.add_argument("--version", action="version", version=f"agent-history {__version__}")
    _shared_arguments(parser)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", title="commands", prog="agent-history")
    for name, (description, examples, add_arguments) in COMMANDS.items():
        if name == only or only not in COMMANDS:
            first_sentence = description.partition(". ")[0]
            summary = first_sentence.partition(": ")[0].rstrip(".")
            command = commands.add_parser(
                name, help=summary, description=description, epilog=_examples(examples), **options
            )
            add_arguments(command)
            _shared_arguments(command)
    return parser
