"""Where each step of a command line ran, and what the steps before it had set up in the shell."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from agent_history_core.extract import paths, shell
from agent_history_core.extract.chore_steps import as_chore
from agent_history_core.extract.shell import posix
from agent_history_core.sources.events import Message


class Setting(NamedTuple):
    """A step, and what it takes to run it again."""

    step: shell.Step
    folder: str | None  # in which the preparations begin. None if it cannot be told
    preparations: tuple[str, ...]


_PREPARING = re.compile(
    r"(?:export|unset|source|eval|ulimit|umask|workon|chruby|set [-+](?:a|o allexport)|module (?:load|add)"
    r"|(?:nvm|fnm|rvm|sdk|gvm) (?:use|env)|(?:conda|mamba|micromamba|pyenv) activate|(?:\w+env|asdf|mise) shell)(?: |$)"
)
_MOVING = shell.word_set("cd pushd popd")
_NAMES_ITS_FOLDER = re.compile(r"(?:source|\.|cd) (?![\"']?[/~$])|(?!source |\. )\S*activate|.*(?:PWD|\(pwd\))")
_HOME = re.compile(r"/root|(?:[A-Z]:)?/(?:Users|home)/[^/]+")
_CD_IN_SUBSHELL = re.compile(r"\( ?cd ")
_CHARS_READ = 20_000


def settings(run: Message, cwd: str) -> Iterator[Setting]:
    """Without the steps that went to the background, whose end nobody saw, and those whose preparations are unsure."""
    folder: str | None = paths.portable(run.folder or cwd)
    preparations: tuple[str, ...] = ()
    unwatched = _up_to_the_last_ampersand(run.text)
    is_known = True
    for step in shell.steps(run.text):
        if is_known and not (step.masked and any(words.issuperset(step.typed) for words in unwatched)):
            yield Setting(step, folder, preparations)
        is_tied = any(map(_NAMES_ITS_FOLDER.match, preparations))  # they would not work from another folder
        if _prepares(step) or (is_tied and _goes_down(step)):
            preparations += (" ".join(step.in_full),)
        elif step.name in _MOVING:
            folder = None if is_tied else _after_cd(step, folder, cwd)
        elif not step.looks and _CD_IN_SUBSHELL.search(run.text):  # it may have ended here
            folder = None
        elif not step.looks and preparations and not as_chore(step):  # it may be one of them
            is_known = False


def _up_to_the_last_ampersand(command: str) -> list[set[str]]:
    """The words of each simple command. An `&` may send a whole list or group of them to the background."""
    commands = posix.simple_commands(command[:_CHARS_READ]) if "&" in command else []
    last = max((number for number, one in enumerate(commands) if one.after == "&"), default=-1)
    return [set(one.words) for one in commands[: last + 1]]


def _prepares(step: shell.Step) -> bool:
    return bool(_PREPARING.match(step.name) or _PREPARING.match(" ".join(step.words)))


def _goes_down(step: shell.Step) -> bool:
    target = paths.portable(step.target.strip("\"'"))
    is_below = not paths.is_absolute(target) and not target.startswith(("..", "~", "$"))
    return step.name == "cd" and len(step.words) == 2 and step.words[1] != "-" and is_below


def _after_cd(step: shell.Step, folder: str | None, cwd: str) -> str | None:
    target = paths.portable(step.target.strip("\"'"))
    if home := _HOME.match(paths.portable(cwd)):
        target = home[0] + target[1:] if target.startswith("~/") else paths.with_users_home(target, home[0])
    if len(step.words) < 2 or step.words[1] == "-" or any(mark in target for mark in "$`~*%"):
        return None
    if paths.is_absolute(target):
        return posixpath.normpath(target)
    return None if folder is None else posixpath.normpath(posixpath.join(folder, target))
