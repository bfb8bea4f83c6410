"""The branches that a command shows its session's checkout to be on: by what git printed, or by what succeeded."""

import posixpath
import re
from collections.abc import Iterator
from itertools import pairwise, takewhile
from typing import NamedTuple

from agent_history_core.extract import paths, shell
from agent_history_core.extract.git.calls import Call, calls_of, mentions, unquoted
from agent_history_core.sources.events import Kind, Message

_NAME = r"[^\s~^:?*\[\\$`'\"()-][^\s~^:?*\[\\$`'\"]{0,254}"  # what git allows, less what a shell would expand
_IS_NAME = re.compile(_NAME)
_SWITCHED = re.compile(
    rf"^(?:Switched to (?:a new |and reset )?branch|Already on|Reset branch) '({_NAME})'$"
    rf"|^. Deleted local branch \S+ and switched to branch ({_NAME})$",  # gh, after a merge
    re.MULTILINE,
)
_COMMITTED = re.compile(rf"^\[({_NAME}) (?:\([^)\n]{{1,40}}\) )?[0-9a-f]{{7,64}}\] ", re.MULTILINE)
_STATUS = re.compile(rf"^On branch ({_NAME})$", re.MULTILINE)
# It is told from a heading in Markdown by its upstream, or by standing first.
_SHORT_STATUS = re.compile(rf"^## ({_NAME}?)\.\.\.\S|\A## (?:No commits yet on )?({_NAME})$", re.MULTILINE)
_LISTED = re.compile(rf"^\* ({_NAME})(?:$| +[0-9a-f]{{7,64}} )", re.MULTILINE)
_FIRST_LINE = re.compile(rf"\A(?!/|[0-9a-f]{{7,64}}$)({_NAME})$", re.MULTILINE)
_REPORTS = {"commit": _COMMITTED, "cherry-pick": _COMMITTED, "revert": _COMMITTED, "branch": _LISTED}
_PRINTING_THE_NAME = ("branch --show-current", "rev-parse --abbrev-ref HEAD", "symbolic-ref --short HEAD")
# What `git checkout NAME` prints if NAME was a file or a commit.
_NO_SWITCH = re.compile(r"^Updated \d+ path|\bHEAD\b", re.MULTILINE)
# What it is likelier given than a branch: a file, a folder, a hash, a tag or a remote's branch.
_OTHER_OPERAND = re.compile(r".*\.[^/]*|.*/|[0-9a-f]{7,64}|v\d.*|(?:origin|upstream|refs|tags)/.*|\w*HEAD")
_CREATING = ("-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan")
_NOT_SWITCHING = ("--", "--detach", "-d", "-p", "--patch", "--ours", "--theirs", "--pathspec-from-file")
_OTHER_REPOSITORY = re.compile(r"--git-dir|--work-tree|\bGIT_(?:DIR|WORK_TREE)=")
_CHANGING_FOLDER = ("cd", "pushd", "popd")
_UNKNOWN_FOLDER = "?"


class _Run(NamedTuple):
    """A call of git or gh, and whether it ran in the session's own checkout."""

    call: Call
    is_here: bool
    prints_first: bool  # the recorded output begins with its own


def branches_shown(command: Message, cwd: str, current: str) -> list[str]:
    """In their order. Only the session's very folder counts, since one below it may be another repository."""
    text = command.text
    if (
        command.kind is not Kind.COMMAND
        or not mentions(command, "git", "gh ", "gh.exe")
        or _OTHER_REPOSITORY.search(text)
    ):
        return []
    runs = list(_runs(command, paths.portable(cwd)))
    output = _Output(command.output, runs)
    found: list[str] = []
    for number, run in enumerate(runs):
        if not run.is_here:
            continue
        before = found[-1] if found else current
        name = _switched_to(run.call, output) or _renamed_to(run.call, before) or output.reported_by(number)
        if name and name != "HEAD":
            found.append(name)
    return found


def _runs(command: Message, cwd: str) -> Iterator[_Run]:
    folder = paths.portable(command.folder) or cwd
    prints_first = command.exit_code is not None  # without one, the output may be that of a whole script
    for step in shell.steps(command.text):
        if step.name in _CHANGING_FOLDER:
            folder = _moved(folder, step.words[1:])
            continue
        alone = Message(Kind.COMMAND, " ".join(step.words), exit_code=None if step.masked else command.exit_code)
        for call in calls_of(alone, "git", "gh"):
            before_subcommand = takewhile(call.subcommand.__ne__, step.words)
            place = folder
            for option, value in pairwise(before_subcommand):
                place = _moved(place, (value,)) if option == "-C" else place
            is_wrapped = paths.file_name(step.words[0].strip("\"'")) not in ("git", "gh")  # perhaps by ssh
            yield _Run(call, place == cwd and not is_wrapped, prints_first)
        prints_first = False


def _moved(folder: str, arguments: tuple[str, ...]) -> str:
    """Where `cd` leads. After a variable, `~` or `-` that is unknown, until a whole path is given."""
    given = arguments[-1] if arguments else "~"
    target = paths.portable(given.strip("\"'") if given.lstrip("\"'")[1:2] == ":" else unquoted(given))
    if target.startswith("/") or target[1:2] == ":":
        return posixpath.normpath(target)
    if folder == _UNKNOWN_FOLDER or target.startswith(("~", "-")) or "$" in target:
        return _UNKNOWN_FOLDER
    return posixpath.normpath(posixpath.join(folder, target))


class _Output:
    """What a command line printed, shared out among its calls."""

    def __init__(self, text: str, runs: list[_Run]) -> None:
        self.text = text
        self.switches = _names(_SWITCHED, text) if runs else []
        self.is_all_from_here = all(run.is_here for run in runs)
        self._patterns = [_report_of(run) for run in runs]

    def reported_by(self, number: int) -> str:
        """Unless each call of its kind printed one report, there is no telling which is whose."""
        pattern = self._patterns[number]
        names = _names(pattern, self.text) if pattern else []
        if len(names) != self._patterns.count(pattern):
            return ""
        return names[self._patterns[:number].count(pattern)]


def _names(pattern: re.Pattern[str], text: str) -> list[str]:
    return [found[found.lastindex or 0] for found in pattern.finditer(text)]


def _report_of(run: _Run) -> re.Pattern[str] | None:
    """How the call names the branch that it is on, if it does."""
    call = run.call
    if " ".join([call.subcommand, *call.arguments]) in _PRINTING_THE_NAME:
        return _FIRST_LINE if run.prints_first else None
    if call.subcommand != "status":
        return _REPORTS.get(call.subcommand)
    is_short = call.has("-s", "--short", "--porcelain")
    if call.has("-sb", "-bs") or (is_short and call.has("-b", "--branch")):
        return _SHORT_STATUS
    return None if is_short else _STATUS


def _switched_to(call: Call, output: _Output) -> str:
    operands = [unquoted(word) for word in call.arguments if word == "-" or not word.startswith("-")]
    if call.subcommand in ("checkout", "switch"):
        if call.has(*_NOT_SWITCHING):
            return ""
        named = _created(call) or _existing(call, operands)
    elif call.subcommand == "pr" and operands[:1] in (["checkout"], ["merge"]):
        named = call.value("b", "--branch") if operands[0] == "checkout" else ""
    else:
        return ""
    if not _IS_NAME.fullmatch(named):  # `-`, a variable or a pull request's number: only the output can tell
        return output.switches[-1] if output.switches and output.is_all_from_here else ""
    return named if named in output.switches or _surely_switched(call, named, output.text) else ""


def _created(call: Call) -> str:
    for word, following in zip(call.arguments, [*call.arguments[1:], ""], strict=False):
        option, _, value = word.partition("=")
        if option.replace("-q", "-", 1) in _CREATING:
            return unquoted(value or following)
    return ""


def _existing(call: Call, operands: list[str]) -> str:
    """With several operands, `git checkout` restores files. With `--track`, the branch is named after the remote's."""
    if len(operands) != 1:
        return ""
    return operands[0].partition("/")[2] if call.has("-t", "--track") else operands[0]


def _surely_switched(call: Call, name: str, output: str) -> bool:
    """For a git that was quiet, or that speaks another language."""
    if not call.succeeded:
        return False
    if call.subcommand != "checkout" or _created(call):
        return True
    return not _OTHER_OPERAND.fullmatch(name) and not _NO_SWITCH.search(output)


def _renamed_to(call: Call, current: str) -> str:
    if call.subcommand != "branch" or not call.succeeded or not call.has("-m", "-M", "--move"):
        return ""
    *old, new = [unquoted(word) for word in call.arguments if not word.startswith("-")] or [""]
    return new if old in ([], [current]) and _IS_NAME.fullmatch(new) else ""
