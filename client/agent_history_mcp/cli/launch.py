"""Giving the terminal to an agent's own program. No shell reads anything that came from a transcript."""

import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable
from tempfile import TemporaryDirectory

from agent_history_core.errors import HistoryError
from agent_history_core.operations import BY_COMMAND
from agent_history_core.queries.common.rows import short_id
from agent_history_core.queries.common.style import Style
from agent_history_core.queries.handoff.types import HandoffResult
from agent_history_core.queries.transcript.types import SessionResult

Start = Callable[[], None]  # starts an agent, and never returns. What could be checked beforehand has been
_TAKE_OVER = (
    "You are taking over this work. Compare the above with the files and git as they are now, and go on with what is "
    "unfinished. If nothing is, or a question to the user is open, say where things stand and wait."
)
_BATCH_ENDINGS = (".cmd", ".bat")
_SPECIAL_IN_QUOTES = re.compile(r'["%!\n]')  # to cmd.exe


def resuming(session: SessionResult) -> Start:
    """Raises HistoryError if the session cannot be opened in its agent."""
    if not session.resume:
        reason = (
            "is archived: its transcript is gone" if session.archived else "has no transcript that its agent can open"
        )
        advice = f"`agent-history show {short_id(session.session_id)} --markdown` prints it"
        raise HistoryError(f"session {session.session_id} {reason}; {advice}")
    command = located(session.resume, f"run `{session.resume}` in {session.project}")

    def start() -> None:
        if is_there(session.project):
            _enter(session.project)
        else:
            gone = session.project or "its folder"
            print(f"agent-history: {gone} is gone; resuming here", file=sys.stderr, flush=True)
        become(command)

    return start


def handing_over(brief: HandoffResult, command: list[str], advice: str) -> Start:
    """Raises HistoryError, with the advice, if the session has no folder for the agent to work in."""
    if not is_there(brief.project):
        folder = f"its folder, {brief.project}, is gone" if brief.project else "it names no folder"
        raise HistoryError(f"cannot hand over session {brief.session_id}: {folder}; {advice}")

    def start() -> None:
        _enter(brief.project)
        become_with_prompt(command, f"{BY_COMMAND['handoff'].render(brief, Style())}\n\n{_TAKE_OVER}")

    return start


def is_installed(command: str) -> bool:
    return shutil.which(command.split()[0]) is not None


def located(command: str, advice: str) -> list[str]:
    """A command's words, with its program's full path. It is found before the folder changes."""
    name, *rest = command.split()
    program = shutil.which(name)
    if not program:
        raise HistoryError(f"`{name}` is not on PATH; {advice}")
    return [os.path.abspath(program), *rest]


def is_there(folder: str) -> bool:
    return os.path.isabs(folder) and os.path.isdir(folder)


def _enter(folder: str) -> None:
    os.chdir(folder)
    os.environ["PWD"] = folder


def become(command: list[str]) -> None:
    """Never returns."""
    if sys.platform == "win32":
        _run_to_its_end(command)
    os.execv(command[0], command)


def become_with_prompt(command: list[str], prompt: str) -> None:
    """Never returns. A batch file, which npm installs on Windows, gets the prompt in a file.

    cmd.exe reads a batch file's arguments. It would end the prompt at its first line, and could run parts of it.
    """
    if not command[0].lower().endswith(_BATCH_ENDINGS):
        become([*command, prompt])
    with TemporaryDirectory(prefix="agent-history-") as folder:
        path = os.path.join(folder, "handoff.md")
        if _SPECIAL_IN_QUOTES.search(path):
            raise HistoryError(f"cannot name {path} safely to {command[0]}; set TEMP to a folder with a plain name")
        with open(path, "w", encoding="utf-8") as file:
            file.write(prompt)
        _run_to_its_end([*command, f"Read the hand-off in {path} and do as it says."])


def _run_to_its_end(command: list[str]) -> None:
    """Exits as the program did. Ctrl-C reaches both processes, and is meant for the program."""
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call(command))
