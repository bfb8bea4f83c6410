"""The commits of a stretch of work that still stand, after its amends, resets and rebases."""

import re

from agent_history_core.extract import git
from agent_history_core.extract.git.calls import Call, unquoted
from agent_history_core.sources.events import Message

# A commit by its place: `HEAD~2`, `1a2b3c4^` or `1a2b3c4`. It captures the start and the way back from there.
_REVISION = re.compile(r"(HEAD|[0-9a-f]{7,64})(\^{0,9}|~\d{0,2})")
_REWRITING = ("rebase", "filter-branch", "filter-repo")


class StandingCommits:
    """Owns the list of commits, as each was made, and what became of them."""

    def __init__(self) -> None:
        self.commits: list[git.Commit] = []
        self.unpushed: dict[git.Commit, str] = {}  # each with the folder in which it was made
        self._rewritten: dict[git.Commit, git.Commit] = {}
        self._folders: dict[git.Commit, str] = {}
        self._was_rewritten = False
        self._was_reset = False
        self._left_branch = False  # since the last commit, so that a reset concerns other commits than these

    def latest_form(self, commit: git.Commit) -> git.Commit:
        """With the hash and the subject that a log showed after a rebase."""
        return self._rewritten.get(commit, commit)

    def take(self, run: Message, calls: list[Call], made: list[git.Commit], folder: str) -> None:
        """One command line, with its calls of git and the commits that it made."""
        subcommands = {call.subcommand for call in calls}
        self._was_reset = self._was_reset or "reset" in subcommands
        for call in [] if run.failed else calls:
            if call.subcommand == "reset" and not call.has("--") and not self._left_branch:
                self._reset(call)
            elif call.subcommand == "rebase" and call.arguments[:1] == ("--onto",) and len(call.arguments) > 2:
                self._cut_off(unquoted(call.arguments[2]))
            elif call.subcommand in ("checkout", "switch") and not call.has("--", "-b", "-c", "."):
                self._left_branch = True
        for commit in made:
            if "rebase" in subcommands and "commit" not in subcommands and not commit.branch:
                self._learn([git.Sighting(commit.hash, commit.subject, False)])  # only replayed, after a conflict
            else:
                self._add(commit, folder)
        if self.commits and not made and run.exit_code == 0 and any(call.has("--amend") for call in calls):
            self._forget_hash(self.commits[-1])
        self._was_rewritten = self._was_rewritten or (bool(self.commits) and not subcommands.isdisjoint(_REWRITING))
        if self._was_rewritten:
            self._learn(git.sightings(run))

    def take_remote_tips(self, hashes: list[str]) -> None:
        """Someone has pushed the commits at which the remote's branches stand, and those before them."""
        for number, commit in enumerate(self.commits):
            if any(git.is_same_hash(tip, self.latest_form(commit).hash) for tip in hashes):
                for earlier in self.commits[: number + 1]:
                    if _may_share_branch(earlier, commit):
                        self.unpushed.pop(earlier, None)

    def _forget_hash(self, commit: git.Commit) -> None:
        """It was amended, and the output that named the new hash was cut."""
        self._rewritten[commit] = self.latest_form(commit)._replace(hash="")
        self._was_rewritten = True

    def _add(self, commit: git.Commit, folder: str) -> None:
        if commit.how == "amend" and (amended := self._amended_by(commit, folder)):
            self.commits.remove(amended)
        elif self.commits and not self.commits[-1].hash and self.commits[-1].subject == commit.subject:
            self.commits.pop()  # a retry, so the first attempt had failed although its exit code did not say so
        if commit.how == "cherry-pick":  # one's own commit, moved to another branch, is no further work
            self.commits = [known for known in self.commits if known.subject != commit.subject]
        elif self._was_reset:  # nor is one that is made again
            self.commits = [
                known for known in self.commits if known.subject != commit.subject or self._folders[known] != folder
            ]
        self._folders[commit] = folder
        if not any(git.is_same_hash(commit.hash, known.hash) for known in self.commits):
            self.commits.append(commit)
        self.unpushed[commit] = folder
        self._left_branch = False

    def _amended_by(self, commit: git.Commit, folder: str) -> git.Commit | None:
        """The last on its branch, and if several repositories have such a branch, in its folder."""
        on_branch = [known for known in self.commits if _may_share_branch(known, commit)]
        in_folder = [known for known in on_branch if self._folders[known] == folder]
        return next(reversed(in_folder or on_branch), None)

    def _reset(self, call: Call) -> None:
        target = next((unquoted(word) for word in call.arguments if not word.startswith("-")), "HEAD")
        if revision := _REVISION.fullmatch(target):
            start, way_back = revision.groups()
            steps_back = int(way_back[1:] or 1) if way_back.startswith("~") else len(way_back)
            for later, commit in enumerate(reversed(self.commits)):
                if start == "HEAD" or git.is_same_hash(start, self.latest_form(commit).hash):
                    del self.commits[max(0, len(self.commits) - later - steps_back) :]
                    return
        elif self.commits and call.has("--soft", "--mixed", "--hard"):  # without these, the word may name a file
            self._reset_to_branch(target, is_hard=call.has("--hard"))

    def _reset_to_branch(self, target: str, is_hard: bool) -> None:
        """Pushed commits stay if the target is their own upstream, or if the reset is the tidying up after a merge."""
        last = self.commits[-1]
        keeps_pushed = is_hard or not last.branch or target.endswith((f"/{last.branch}", "@{u}"))
        while self.commits and _may_share_branch(self.commits[-1], last):
            if keeps_pushed and self.commits[-1] not in self.unpushed:
                break
            self.commits.pop()

    def _cut_off(self, last_hash: str) -> None:
        """`rebase --onto` leaves that commit and those before it behind. Those that were pushed live on elsewhere."""
        for number, last in enumerate(self.commits):
            if git.is_same_hash(last_hash, last.hash) and _may_share_branch(last, self.commits[-1]):
                before = self.commits[: number + 1]
                kept = [one for one in before if one not in self.unpushed or not _may_share_branch(one, last)]
                self.commits[: number + 1] = kept
                return

    def _learn(self, log: list[git.Sighting]) -> None:
        """From a log, the latest first. A commit is known by its subject, or if reworded by those of its neighbours."""
        subjects = [self.latest_form(commit).subject for commit in self.commits]
        logged = [seen.subject for seen in log]
        for number, (commit, subject) in enumerate(zip(self.commits, subjects, strict=True)):
            seen = None
            if subjects.count(subject) == 1 == logged.count(subject):
                seen = log[logged.index(subject)]
            elif subject not in logged and 0 < number < len(subjects) - 1:
                neighbours = [subjects[number + 1], subjects[number - 1]]
                places = (place for place in range(1, len(log)) if logged[place - 1 : place + 2 : 2] == neighbours)
                seen = next((log[place] for place in places), None)
            if seen:
                self._rewritten[commit] = commit._replace(hash=seen.hash, subject=seen.subject)


def _may_share_branch(one: git.Commit, other: git.Commit) -> bool:
    return one.branch == other.branch or not (one.branch and other.branch)
