"""Where a stretch of work left the repository: the commits that stand, those not pushed, and the edits since."""

import re
from collections.abc import Sequence
from itertools import takewhile

from agent_history_core.extract import git, paths, shell
from agent_history_core.extract.git.calls import Call, calls_of, unquoted
from agent_history_core.queries.common.progress.standing_commits import StandingCommits
from agent_history_core.sources.events import Kind, Message

_TEMPORARY = re.compile(r"(?:/private)?/(?:tmp|var/tmp|var/folders)/|[A-Z]:/Users/[^/]+/AppData/Local/Temp/")
_REBASED = re.compile(r"Successfully rebased and updated refs/heads/(\S+)\.")  # it captures the branch
_UP_TO_DATE = "Your branch is up to date with"
# A line of a log that shows a remote's branch at a commit. It captures the hash.
_REMOTE_TIP = re.compile(r"^(?:commit |[*| ]{0,20})([0-9a-f]{7,64}) \((?:[^()\n]{0,200}, )?origin/", re.MULTILINE)
_LOCAL_REMOTE = re.compile(r"^To (?:file://)?(/\S+)", re.MULTILINE)
_MOVED_TO = re.compile(r"""(?:^cd|\bgit -C) ["']?(/[^\s"';&]+)""")  # it captures the folder


class CommitState:
    """Follows commands and edits in their order. It knows only what they show, and not what was done elsewhere."""

    def __init__(self, messages: Sequence[Message], project: str) -> None:
        self.standing = StandingCommits()
        self.has_pushed = False
        self.rebased: list[str] = []  # the branches that were not pushed afterwards
        self.undone: set[str] = set()  # files that were restored or removed, and are in no commit
        self.settled_elsewhere: set[str] = set()  # files that someone else committed or reverted, as a status showed
        self._committed: set[str] = set()
        self._project = project
        self._edited: dict[str, str] = {}  # since the last commit: each file's first action
        self._since_commit: list[Message] = []  # the commands that may have staged files
        made: dict[int, list[git.Commit]] = {}
        for position, commit in git.commits_among(messages):
            made.setdefault(position, []).append(commit)
        for position, message in enumerate(messages):
            if message.kind is Kind.EDIT and not message.failed:
                self._take_edit(message)
            elif message.kind is Kind.COMMAND:
                self._take_command(message, made.get(position, []))

    @property
    def commits(self) -> list[git.Commit]:
        """As they were made, without those that were amended or reset away."""
        return self.standing.commits

    @property
    def uncommitted(self) -> list[str]:
        """The files whose edits no commit took in."""
        return list(self._edited)

    @property
    def unpushed(self) -> int:
        """How many of the commits were followed by no push in their repository."""
        return sum(commit in self.standing.unpushed for commit in self.commits)

    def _take_edit(self, edit: Message) -> None:
        path = paths.relative(edit.path, self._project)
        is_personal = ".local." in path or (is_outside(path) and "/." in path)  # such as an agent's plans and settings
        if is_personal or is_temporary(path):
            return
        self.undone.discard(path)
        self.settled_elsewhere.discard(path)
        if self._edited.setdefault(path, edit.name) == "add" and edit.name == "delete":
            self._undo(path)

    def _take_command(self, run: Message, made: list[git.Commit]) -> None:
        calls = calls_of(run, "git")
        for call in calls:
            self._take_undoing(call, run)
        self.standing.take(run, calls, made, self._folder(run))
        if made or git.may_have_committed(run):
            self._take_commit(run, max(1, len(made)))
        elif calls:
            self._since_commit.append(run)
        if run.exit_code == 0 and any(map(_is_full_status, _after_commits(calls))):
            self._take_status(run)
        self._take_pushes(run, calls)
        if self._edited and not run.failed:
            self._take_removals(run)

    def _take_commit(self, run: Message, count: int) -> None:
        """Where files were staged by name, the others stay uncommitted, unless the person had staged them."""
        stagings = [git.staged_for([] if number else self._since_commit, run, number) for number in range(count)]
        left = set(self._beyond(run))
        if all(staged.is_selective for staged in stagings) and not self._took_every_edit(run, stagings):
            listings = [earlier.output for earlier in self._since_commit if _shows_only_staged(earlier)]
            seen = {word.removeprefix("b/") for listing in listings[-1:] for word in listing.split()}
            unnamed = (path for path in self._edited if not any(staged.names(f"/{path}") for staged in stagings))
            left.update(path for path in unnamed if path not in seen)
        self._committed.update(self._edited.keys() - left)
        self._edited = {path: action for path, action in self._edited.items() if path in left}
        self._since_commit = []

    def _took_every_edit(self, run: Message, stagings: list[git.Staged]) -> bool:
        """Whether only edited files were named, and yet git counts as many as were edited in all."""
        counts = git.files_counted(run.output)
        return counts == [len(self._edited)] and all(name in self._edited for one in stagings for name in one.named)

    def _take_status(self, run: Message) -> None:
        """The person may have committed meanwhile."""
        kept = {*self._beyond(run), *(path for path in self._edited if _is_listed(path, run.output))}
        self.settled_elsewhere |= self._edited.keys() - kept - self._committed
        self._edited = {path: action for path, action in self._edited.items() if path in kept}

    def _take_pushes(self, run: Message, calls: list[Call]) -> None:
        if _has(calls, "rebase"):
            self.rebased = list(dict.fromkeys([*self.rebased, *_REBASED.findall(run.output)]))
        if _has(calls, "log"):
            self.standing.take_remote_tips(_REMOTE_TIP.findall(run.output))
        has_pushed = bool(git.pushes(run)) or any(pull.action == "opened" for pull in git.pull_requests(run))
        if not (has_pushed or _has(calls, "push") or _has(calls, "status")):
            return
        if any(map(is_temporary, _LOCAL_REMOTE.findall(run.output))):  # an experiment, or a test's own repository
            return
        self.has_pushed = self.has_pushed or has_pushed
        may_have_pushed = _has(calls, "push") and not run.failed  # its output may be cut or missing
        someone_pushed = _has(calls, "status") and _UP_TO_DATE in run.output and not _has(calls, "commit")
        if has_pushed or may_have_pushed or someone_pushed:
            here, waiting = self._folder(run), self.standing.unpushed.items()
            self.standing.unpushed = {commit: place for commit, place in waiting if not _overlap(here, place)}
            named = {push.branch for push in git.pushes(run)} - {""}
            self.rebased = [branch for branch in self.rebased if named and branch not in named]

    def _folder(self, run: Message) -> str:
        moved = _MOVED_TO.search(run.text)
        return paths.in_main_checkout(moved[1] if moved else run.folder or self._project)

    def _beyond(self, run: Message) -> list[str]:
        """The edited files that a command says nothing of, since it ran in another repository than the project's."""
        folder = self._folder(run)
        if _overlap(folder, paths.in_main_checkout(self._project)):
            return []
        return [path for path in self._edited if not paths.is_within(path, folder)]

    def _take_undoing(self, call: Call, run: Message) -> None:
        if run.failed:
            return
        if call.subcommand == "reset" and call.has("--hard"):
            self._edited.clear()
        elif call.subcommand == "checkout" or (call.subcommand == "restore" and not call.has("--staged")):
            self._forget(call.arguments)

    def _take_removals(self, run: Message) -> None:
        """A file that was made and then removed leaves nothing to commit."""
        for step in shell.steps(run.text):
            if step.name == "rm":
                self._forget(step.words[1:], only="add")

    def _forget(self, arguments: Sequence[str], only: str = "") -> None:
        for argument in arguments:
            named = paths.relative(unquoted(argument), self._project)
            for path, action in list(self._edited.items()):
                is_named = paths.is_within(path, named) or (named == "." and action != "add")
                if is_named and only in ("", action):
                    self._undo(path)

    def _undo(self, path: str) -> None:
        del self._edited[path]
        if path not in self._committed:
            self.undone.add(path)


def is_temporary(path: str) -> bool:
    """Of a path as `paths.relative` gives it."""
    return bool(_TEMPORARY.match(path))


def is_outside(path: str) -> bool:
    """Whether a path, as `paths.relative` gives it, lies outside the project."""
    return path.startswith("/") or path[1:2] == ":"


def _overlap(one: str, other: str) -> bool:
    """Whether two folders may be of one repository."""
    return paths.is_within(one, other) or paths.is_within(other, one)


def _has(calls: list[Call], subcommand: str) -> bool:
    return any(call.subcommand == subcommand for call in calls)


def _after_commits(calls: list[Call]) -> list[Call]:
    return list(takewhile(lambda call: call.subcommand != "commit", reversed(calls)))


def _shows_only_staged(run: Message) -> bool:
    return all(call.subcommand == "diff" and call.has("--cached", "--staged") for call in calls_of(run, "git"))


def _is_full_status(call: Call) -> bool:
    return call.subcommand == "status" and all(word.startswith("-") and word != "-uno" for word in call.arguments)


def _is_listed(path: str, status: str) -> bool:
    """By its name, or as part of a new folder, of which git names only the top."""
    *folders, name = path.split("/")
    return name in status or any(f"{folder}/\n" in f"{status}\n" for folder in folders)
