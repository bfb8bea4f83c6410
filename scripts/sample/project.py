"""An invented project, whose files follow the edits, so that a diff that does not fit is caught."""

from pathlib import Path

from sample.texts import block, sides


class Project:
    """A folder below /home/sam, and the root of the sample into which its sessions go."""

    def __init__(self, root: Path, name: str) -> None:
        self.root, self.name, self.folder = root, name, f"/home/sam/{name}"
        self.files: dict[str, str] = {}

    def add(self, path: str, text: str) -> str:
        """Give it a new file, and return the content."""
        if path in self.files:
            raise ValueError(f"{self.name} already has {path}")
        self.files[path] = block(text) + "\n"
        return self.files[path]

    def change(self, path: str, diff: str) -> None:
        before, after = sides(diff)
        if self.files[path].count(before) != 1:
            raise ValueError(f"this is not exactly once in {path} of {self.name}:\n{before}")
        self.files[path] = self.files[path].replace(before, after)
