"""Command lines."""

import pytest

from agent_history_core.extract import shell
from agent_history_core.extract.here_documents import here_documents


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


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("find . -name '*.orig' -delete", "rm"),
        (r"find . -type d -exec ls {} \; -execdir chmod 755 {} +", "chmod"),
        ("find . -exec sh -c 'mv $0 $0.old' {} ';'", "mv"),
        ("fd -e orig -X rm", "rm"),
        ("git ls-files -z | xargs -0 -n 1 -I {} rm {}", "rm"),
        ("lsof -ti :80 | xargs sudo kill", "kill"),
        ("echo a | sudo tee -a /etc/hosts > /dev/null", "tee"),
        ("sed -E -e s/a/b/ -i.bak f", "sed"),
        ("sed -Ei s/a/b/ f", "sed"),
        ("sed -n '/a/w out.txt' f", "sed"),
        ("sort -uo f f", "sort"),
        ("uniq f g", "uniq"),
        ("yq -i '.a = 1' f.yml", "yq"),
        ("awk '{ print $2 > \"out\" }' f", "awk"),
        ("awk '{ system(\"rm \" $1) }' f", "awk"),
        ("awk 1 f>g", "awk"),
        ("git show HEAD:f >| f", "git show"),
        ("git tag -a v1 -m one", "git tag"),
        ("go env -w CGO_ENABLED=0", "go env"),
        (": > f", "echo"),
    ],
)
def test_a_program_that_usually_looks_may_change_something(command, name):
    assert [step.name for step in shell.steps(command) if not step.looks] == [name]


@pytest.mark.parametrize(
    "command",
    [
        r"find . -name a -o -name b -exec grep -l rm {} \;",
        "ls | xargs -n 1 wc -l | xargs",
        "ls | tee /dev/stderr | tee",
        "sed -n '/-i/p' f-in",
        "sort -k 2 f | uniq -c -f 1",
        "awk '$1 > 5 { print ($2 > 3), \"a > b\" }' f",
        "awk '{ print > \"/dev/stderr\" }' f",
        "grep -o -i '>' f",
        "git symbolic-ref --short HEAD",
    ],
)
def test_its_other_forms_still_only_look(command):
    assert shell.only_looks(command)


def test_keeping_a_log_is_no_work_of_its_own():
    assert [step.name for step in shell.steps("make all 2>&1 | tee build.log") if not step.looks] == ["make all"]


def test_a_here_document_ends_at_its_word_alone():
    command = "jq . <<<a\ncat > f <<-END\n\tENDING\n\tEND\necho $((1<<3))\nmake"
    assert [(found.body, found.destination()) for found in here_documents(command)] == [("ENDING", ("f", False))]
