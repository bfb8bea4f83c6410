"""What a story can do in any agent's session."""

from abc import ABC, abstractmethod
from datetime import datetime, timedelta
from hashlib import sha256
from typing import Any
from uuid import UUID

from sample.project import Project
from sample.texts import block, prose, sides


def digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()


class Session(ABC):
    """One session, which starts at `when` in UTC. Its id comes from its title. A subclass gives the agent's format."""

    def __init__(self, project: Project, when: str, title: str, branch: str = "main") -> None:
        self.project, self.branch = project, branch
        self.id = str(UUID(digest(title)[:32], version=4))
        self.writer = self._open(datetime.fromisoformat(f"{when}Z"))
        self.writer.title(title)

    @abstractmethod
    def _open(self, start: datetime) -> Any:
        """The agent's writer, from tests/sources/."""

    @abstractmethod
    def _write(self, path: str, content: str) -> None:
        """Record a new file."""

    def _edit(self, path: str, diff: str) -> None:
        self.writer.edit(path, *sides(diff))

    def _take_time(self, text: str, characters_a_second: int) -> None:
        self.writer.now += timedelta(seconds=len(text) // characters_a_second)

    def wait(self, minutes: int) -> None:
        self.writer.now += timedelta(minutes=minutes)

    def ask(self, text: str) -> None:
        self._take_time(prose(text), characters_a_second=1)
        self.writer.prompt(prose(text))

    def say(self, text: str) -> None:
        self._take_time(prose(text), characters_a_second=20)
        self.writer.answer(prose(text))

    def run(self, command: str, output: str = "", code: int = 0) -> None:
        self.writer.run(command, block(output), code)

    def cat(self, path: str) -> None:
        self.run(f"cat {path}", self.project.files[path])

    def write(self, path: str, text: str) -> None:
        self._take_time(block(text), characters_a_second=20)
        self._write(path, self.project.add(path, text))

    def edit(self, path: str, diff: str) -> None:
        self._take_time(block(diff), characters_a_second=20)
        self.project.change(path, block(diff))
        self._edit(path, block(diff))

    def plan(self, steps: list[str], done: int) -> None:
        """A to-do list of which the first so many steps are done, and the next is in progress."""
        states = ["completed"] * done + ["in_progress"] + ["pending"] * len(steps)
        self.writer.todos(*zip(steps, states, strict=False))

    def commit(self, subject: str) -> None:
        self.run(
            f'git add -A && git commit -m "{subject}"', f"[{self.branch} {digest(self.id + subject)[:7]}] {subject}"
        )

    def pull_request(self, title: str, number: int) -> str:
        """Push the branch and open a pull request. Returns its address."""
        address = f"https://github.example/sam/{self.project.name}/pull/{number}"
        self.run(f"git push -u origin {self.branch}", f" * [new branch]      {self.branch} -> {self.branch}")
        self.run(f'gh pr create --title "{title}" --fill', address)
        return address
