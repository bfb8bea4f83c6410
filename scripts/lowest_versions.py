"""Print the lowest version that pyproject.toml allows of each dependency, as requirements for pip."""

import re
import tomllib
from pathlib import Path

PROJECT = Path(__file__).parents[1] / "pyproject.toml"


def lowest(requirement: str) -> str:
    """`name>=1.2,<2; marker` becomes `name==1.2; marker`."""
    versions, semicolon, marker = requirement.partition(";")
    name = re.split(r"[^\w.-]", versions)[0]
    bound = re.search(r">=\s*([\w.]+)", versions)
    if not bound:
        raise SystemExit(f"{name} needs a lower bound, written with >=")
    return f"{name}=={bound[1]}{semicolon}{marker}"


if __name__ == "__main__":
    for dependency in tomllib.loads(PROJECT.read_text("utf-8"))["project"]["dependencies"]:
        print(lowest(dependency))
