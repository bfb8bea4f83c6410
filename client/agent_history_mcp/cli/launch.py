"""Giving the terminal to an agent's own program. No shell reads anything that came from a transcript."""

import os
import re
import shutil
import signal
import subprocess
import sys
from tempfile import TemporaryDirectory

from agent_history_core.errors import HistoryError

_BATCH_ENDINGS = (".cmd", ".bat")
_SPECIAL_IN_QUOTES = re.compile(r'["%!\n]')  # to cmd.exe


def located(command: str, advice: str) -> list[str]:
    """A command's words, with its program's full path. It is found before the folder changes."""
    name, *rest = command.split()
    program = shutil.which(name)
    if not program:
        raise HistoryError(f"`{name}` is not on PATH; {advice}")
    return [os.path.abspath(program), *rest]


def enter(folder: str) -> bool:
    """False if it is gone."""
    if not (os.path.isabs(folder) and os.path.isdir(folder)):
        return False
    os.chdir(folder)
    os.environ["PWD"] = folder
    return True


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
