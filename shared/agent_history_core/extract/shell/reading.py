"""From a command line to its steps."""

import re
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from agent_history_core.extract.here_documents import without_bodies
from agent_history_core.extract.shell import cmdlets, looking, names, posix, powershell, windows
from agent_history_core.extract.shell.step import Step

_LONGEST = 4000
_DEEPEST = 3  # commands that start one another
_LOOKS = attrgetter("looks")
_REDIRECT = re.compile(r"\d?[<>]|[&*]>")
_MAY_REDIRECT = re.compile("[<>#]")
_WRITES = re.compile(r"[1&*]?>(?!&)")
_LOG = re.compile(r"\.(?:log|out)\b|\b(?:te?mp|output|logs?)\b", re.IGNORECASE)


class _Reading(NamedTuple):
    """How a command line is read."""

    on_windows: bool  # as PowerShell or cmd would
    depth: int = 0

    def deeper(self, on_windows: bool = False) -> "_Reading":
        return _Reading(self.on_windows or on_windows, self.depth + 1)


def steps(command: str) -> tuple[Step, ...]:
    """The simple commands in a command line, in their order."""
    return _steps(command if len(command) < _LONGEST and "<<" not in command and "\r" not in command else _cut(command))


def _cut(command: str) -> str:
    return without_bodies(command.replace("\r\n", "\n"), _LONGEST)[:_LONGEST]


def only_looks(command: str) -> bool:
    return all(map(_LOOKS, steps(command)))


@lru_cache(maxsize=512)
def _steps(command: str) -> tuple[Step, ...]:
    was_cut = len(command) >= _LONGEST  # what was cut off may hide the exit code
    return tuple(_script_steps(command, was_cut, _Reading(powershell.is_spoken_in(command))))


def _script_steps(script: str, masked: bool, reading: _Reading) -> list[Step]:
    commands = (powershell if reading.on_windows else posix).simple_commands(script)
    # Once an operator hides an exit code, it hides those of all commands before it.
    hiding = [number for number, command in enumerate(commands[:-1]) if command.after != "&&"]
    last_hidden = len(commands) if masked or (commands and commands[-1].after == "&") else max(hiding, default=-1)
    found: list[Step] = []
    for number, command in enumerate(commands):
        if command.after == "(":  # the words name a function or an array
            continue
        may_not_have_run, piped = command.before == "||", command.before in ("|", "|&")
        for step in _command_steps(tuple(command.words), piped, number <= last_hidden or may_not_have_run, reading):
            found.append(step._replace(looks=True) if found and _keeps_a_log(step, found[-1]) else step)
    return found


def _keeps_a_log(step: Step, before: Step) -> bool:
    """`make | tee build.log` does no other work than `make`."""
    return step.name == "tee" and step.piped and not before.looks and any(map(_LOG.search, step.words))


def _without_redirections(given: tuple[str, ...]) -> tuple[list[str], tuple[str, ...]]:
    """A simple command's words up to any comment, and its redirections from and to files."""
    if not _MAY_REDIRECT.search("".join(given)):
        return list(given), ()
    words = []
    redirections: list[str] = []
    remaining = iter(given)
    for word in remaining:
        if word.startswith("#"):
            break
        if not _REDIRECT.match(word):
            words.append(word)
        elif word[-1] in "<>|":
            target = next(remaining, "")
            redirections += [word, target] if target and looking.is_a_file(target) else []
        elif word[0] == "<":
            redirections.append(word)
    return words, tuple(redirections)


@lru_cache(maxsize=1024)  # command lines that differ still share many, such as `head -20`
def _command_steps(given: tuple[str, ...], piped: bool, masked: bool, reading: _Reading) -> tuple[Step, ...]:
    """One step as a rule: none if it runs no program, and more if it starts a shell."""
    words, redirections = _without_redirections(given)
    writes_file = any(map(_WRITES.match, redirections))
    found = _statement_steps(words, piped, masked, reading) if reading.on_windows else _run(words, masked, reading)
    if not found and writes_file and _is_a_value(words):
        found = [Step("echo", tuple(words), False, masked, typed=tuple(words))]
    if found and (piped or redirections):
        last = found[-1]
        looks = last.looks and not writes_file
        found[-1] = last._replace(looks=looks, redirections=last.redirections + redirections, piped=piped or last.piped)
    return tuple(found)


def _is_a_value(words: list[str]) -> bool:
    """Whether PowerShell prints it, or it is the `:` with which a POSIX shell empties a file."""
    return len(words) == 1 and words[0][0] in "'\"@$(:"


def _statement_steps(words: list[str], piped: bool, masked: bool, reading: _Reading) -> list[Step]:
    if name := cmdlets.name_of_expression(" ".join(words)):
        return [Step(name, ("".join(words),), name == "export", masked, typed=tuple(words))]
    words = powershell.without_statement(words, piped)
    if words[:1] in (["&"], ["call"]):
        return [step._replace(prefix=(words[0], *step.prefix)) for step in _run(words[1:], masked, reading)]
    is_a_text = len(words) == 1 and words[0][0] in "'\"" and not reading.depth
    return [] if not words or is_a_text or words[0][0] in "$@([-" else _run(words, masked, reading)


def _run(given: list[str], masked: bool, reading: _Reading) -> list[Step]:
    """The steps of a program with its prefix and its arguments."""
    start = posix.prefix_length(given)
    prefix, typed = tuple(given[:start]), given[start:]
    if not typed:
        return []
    arguments = map(windows.with_slashes, typed[1:]) if "\\" in "".join(typed) else typed[1:]
    words = [windows.program_word(typed[0], reading.on_windows), *arguments]
    program = words[0].strip("\"'").rpartition("/")[2]
    if reading.depth < _DEEPEST and (nested := windows.nested(program, typed)):
        inner = _script_steps(nested.script, masked, reading.deeper(on_windows=True))
        return [step._replace(prefix=(*prefix, *nested.launch, *step.prefix)) for step in inner]
    if reading.on_windows:
        words = list(map(powershell.requoted, words))
        program = cmdlets.posix_name(program, words[1:])
    if program in (".", "activate") or program.startswith("activate."):  # a virtual environment's script
        program = "source"
    if program in posix.SYNTAX or not names.is_a_program(program):
        return []
    name, looks = _judged(program, words, reading)
    return [Step(name, tuple(words), looks or prefix[-2:] == ("command", "-v"), masked, prefix, tuple(typed))]


def _judged(program: str, words: list[str], reading: _Reading) -> tuple[str, bool]:
    """Its name, and whether it only looks. One that runs another for each file is named after that."""
    if reading.on_windows and "-whatif" in map(str.lower, words):
        return program, True
    if reading.on_windows and cmdlets.is_a_cmdlet(program):
        return program, cmdlets.only_looks(program)
    for command in looking.commands_run(program, words) if reading.depth < _DEEPEST else ():
        if working := [step for step in _steps_for_each(command, reading.deeper()) if not step.looks]:
            return working[0].name, False
    name = names.name_of(program, words[1:])
    return name, looking.only_looks(name, words)


def _steps_for_each(command: list[str], reading: _Reading) -> list[Step]:
    if command[:2] in (["sh", "-c"], ["bash", "-c"]) and len(command) > 2:
        return _script_steps(command[2][1:-1], True, reading)
    return _run(command, True, reading)
