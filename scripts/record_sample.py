"""Write the invented history that `agent-history --sample` queries. Run it after a change to scripts/sample/."""

import argparse
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from sample import bakery, ovenlog, trailmap

SHIPPED = Path(__file__).parents[1] / "client" / "agent_history_mcp" / "sample"
# The sessions that the manual quotes are kept as files, and have no story.
QUOTED = ("7c1e0a52", "019cd7a1", "b84f6d10")
CODEX_TITLES = Path("codex", "session_index.jsonl")


def quoted_files() -> dict[Path, bytes]:
    """The transcripts of the quoted sessions, and their lines of Codex's list of titles."""
    paths = [path for session in QUOTED for path in SHIPPED.rglob(f"*{session}-*.jsonl")]
    titles = (SHIPPED / CODEX_TITLES).read_bytes().splitlines(keepends=True)
    kept_titles = b"".join(title for title in titles if any(session.encode() in title for session in QUOTED))
    return {path.relative_to(SHIPPED): path.read_bytes() for path in paths} | {CODEX_TITLES: kept_titles}


def record(folder: Path) -> None:
    """Write the whole sample into an empty folder."""
    for name, content in quoted_files().items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    for project in (bakery, trailmap, ovenlog):
        project.tell(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--to", type=Path, metavar="FOLDER", help="a new folder to write, and leave the shipped sample")
    target = parser.parse_args().to
    if target and target.exists():
        parser.error(f"{target} already exists")
    with TemporaryDirectory() as scratch:  # so that a story that fails leaves the sample as it was
        draft = Path(scratch, "sample")
        record(draft)
        if not target:
            shutil.rmtree(SHIPPED)
        shutil.copytree(draft, target or SHIPPED)


if __name__ == "__main__":
    main()
