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


@pytest.mark.parametrize(
    ("command", "names"),
    [
        ("jq . <<< hello\nmake all", ["make all"]),
        ("psql <<-EOF\n\tselect 1\n\tEOF\nmake all", ["psql", "make all"]),
        ("psql <<END\nENDING soon\nEND\nmake all", ["psql", "make all"]),
        ("sudo -u postgres createdb shop", ["createdb"]),
        ("timeout -k 5 60 make all", ["make all"]),
        ("nice -n 5 env -u CI make all", ["make all"]),
        ("echo a 1> f; printf b &> g; cat h &> /dev/null; ls 2> err; echo c >&2", ["echo", "printf"]),
        ("command -v gh", []),
    ],
)
def test_wrappers_and_redirections_hide_no_step_and_make_none(command, names):
    assert [step.name for step in shell.steps(command) if not step.looks] == names
