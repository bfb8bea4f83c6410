"""Command lines."""

import pytest

from agent_history_core.extract import shell


@pytest.mark.parametrize(
    ("command", "names"),
    [
        ("cd x && FOO=1 timeout 60 uv run pytest -q 2>&1 | tail -5", ["uv run pytest"]),
        ("docker compose -f a.yml logs api", ["docker compose logs api"]),
        ("git -C sub commit -m 'a; b && c'; git status", ["git commit"]),
        ("python3 - <<'EOF'\nimport os\nrun(it)\nEOF\nmake all", ["python", "make all"]),
        ("for f in *.py; do cat $f; done", []),
        ("sed -i s/a/b/ f && sed -n 1p f", ["sed"]),
        ("pip install requests", ["pip install"]),
    ],
)
def test_the_working_steps_of_a_command_line(command, names):
    assert [step.name for step in shell.steps(command) if not step.looks] == names
