"""Seeded properties: no input crashes anything, and no order of changes gives other answers than a fresh build."""

import json
import shutil
import tempfile
from contextlib import suppress
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule

from agent_history_core.errors import UsageError
from agent_history_core.index.refresh import assembly, reader
from agent_history_core.index.store.writer import Writer
from support.machine import Machine

WORDS = ["anchor", "bilge", "capstan", "davit", "ensignFlag", "悬空", "Redis"]
phrases = st.lists(st.sampled_from(WORDS), min_size=1, max_size=3).map(" ".join)
picks = st.integers(0, 99)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=9),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["type", "text", "kind", "cmd"]), inner, max_size=2)
    ),
    max_leaves=4,
)


def specimen(machine, source):
    session = getattr(machine, source)("specimen").prompt("ask").run("make", "Error: x", 1).edit("a.py").answer("told")
    if source == "claude":
        session.queue("enqueue", "q").queue("remove").queued_command("q").title("t").call(
            "Agent", {"prompt": "p"}
        ).result([{"text": "r"}])
    else:
        session.function("shell", {"command": ["a"]}, "{}").completed(
            type="FileChange", id="x", changes={"/a": {"type": "add", "content": "c"}}
        )
    return session.path


def slots(value):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield value, key
        yield from slots(inner)


@pytest.mark.parametrize("source", ["claude", "codex"])
def test_no_bytes_and_no_wrong_type_crash_a_parser(machine, source):
    path = specimen(machine, source)
    clean = path.read_bytes()

    @settings(max_examples=250)
    @given(
        st.lists(st.tuples(st.integers(0, 9999), values), max_size=12),
        st.lists(st.tuples(st.integers(0, 9999), st.binary(max_size=9)), max_size=3),
    )
    def check(changes, splices):
        records = [json.loads(text) for text in clean.splitlines()]
        places = list(slots(records))
        for number, value in changes:
            holder, key = places[number % len(places)]
            holder[key] = value
        data = "".join(json.dumps(record) + "\n" for record in records).encode()
        for number, junk in splices:
            data = data[: number % len(data)] + junk + data[number % len(data) + 2 :]
        path.write_bytes(data)
        assert machine.ask("refresh")["files_seen"] == 1
        assert "unreadable" not in machine.problems()

    check()


def test_no_query_text_reaches_fts_as_syntax(machine):
    machine.claude("s1").prompt('anchor AND "bilge" NEAR terms: x* ^y').run("make", "Error: anchor", 1)
    syntax = st.sampled_from(
        [
            '"',
            "*",
            "(",
            ")",
            ":",
            "^",
            "-",
            "+",
            "{",
            " AND ",
            " OR ",
            " NOT ",
            "NEAR(",
            "terms:",
            "_",
            "'",
            "\0",
            "anchor",
            "\n",
        ]
    )

    @settings(max_examples=150)
    @given(st.lists(syntax | st.text(st.characters(), max_size=4), max_size=8).map("".join))
    def check(text):
        assert machine.found(f"bilge\n{text}") == ["s1"]
        for command, name in (
            ("search", "query"),
            ("graph", "query"),
            ("fix", "error"),
            ("file", "path"),
            ("list", "project"),
        ):
            with suppress(UsageError):
                assert len(machine.ask(command, **{name: text})["results"]) <= 1

    check()


class Interrupted(BaseException):
    pass


class Changes(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.machine, self.files, self.count = Machine(tempfile.mkdtemp()), [], 0
        self.unwritten = {}  # the rest of a cut append
        self.patches = [
            mock.patch.object(assembly, "_BLOCK_MESSAGES", 3),
            mock.patch.object(reader, "_SLICE_CHARS", 200),
        ]
        for patch in self.patches:
            patch.start()
        self.create("claude", "anchor")
        self.create("codex", "bilge")

    def name(self):
        self.count += 1
        return f"s{self.count * 7 % 31}-{self.count}"

    def pick(self, number):
        file = self.files[number % len(self.files)]
        return file.raw(self.unwritten.pop(file, b""))

    @rule(source=st.sampled_from(["claude", "codex"]), text=phrases)
    def create(self, source, text):
        options = {"generation": "legacy"} if source == "codex" else {}
        self.files.append(getattr(self.machine, source)(self.name(), **options).turn(text, text))

    @rule(
        number=picks,
        kinds=st.lists(st.sampled_from(["prompt", "answer", "run", "edit", "title", "queue"]), min_size=1, max_size=4),
        text=phrases,
        cut=st.integers(0, 900),
    )
    def append(self, number, kinds, text, cut):
        file = self.pick(number)
        size = file.path.stat().st_size
        for kind in kinds:
            if kind == "run":
                file.run(f"make {text}", f"Error: {text}", cut % 2)
            elif kind != "queue":
                getattr(file, kind)(text)
            elif hasattr(file, "queue"):
                file.queue(["enqueue", "remove", "dequeue"][cut % 3], text)
        data = file.path.read_bytes()
        self.unwritten[file] = data[size + cut :]
        with file.path.open("r+b") as handle:
            handle.truncate(min(len(data), size + cut))
        self.machine.ask("refresh")

    @rule(number=picks, old=st.sampled_from(WORDS), new=st.sampled_from(WORDS), keep=st.integers(3, 30))
    def rewrite(self, number, old, new, keep):
        path = self.pick(number).path
        draft = path.with_suffix(".new")
        draft.write_bytes(
            b"".join(path.read_bytes().replace(old.encode(), new.encode()).splitlines(keepends=True)[:keep])
        )
        draft.replace(path)

    @rule(number=picks)
    def move(self, number):
        file = self.pick(number)
        folder = file.path.parent.with_name(self.name())
        folder.mkdir()
        file.path = file.path.rename(folder / file.path.name)

    @rule(number=picks, hinted=st.booleans())
    def fork(self, number, hinted):
        file = self.pick(number)
        self.files.append(file.fork(self.name(), hinted) if hasattr(file, "queue") else file.fork(self.name()))

    @precondition(lambda self: len(self.files) > 1)
    @rule(number=picks)
    def delete(self, number):
        file = self.pick(number)
        file.path.unlink()
        self.files.remove(file)

    @rule(method=st.sampled_from(["apply", "put", "finish", "remove"]), after=st.integers(0, 3), rebuild=st.booleans())
    def interrupt(self, method, after, rebuild):
        real, calls = getattr(Writer, method), iter(range(after))

        def dying(*arguments):
            result = real(*arguments)
            if next(calls, None) is None:
                raise Interrupted
            return result

        with mock.patch.object(Writer, method, dying), suppress(Interrupted):
            self.machine.ask("refresh", rebuild=rebuild)

    def teardown(self):
        try:
            self.machine.assert_equals_fresh_build("anchor bilge", "capstan flag 悬空", "redis davti")
        finally:
            for patch in self.patches:
                patch.stop()
            shutil.rmtree(self.machine.home)


Changes.TestCase.settings = settings(max_examples=40, stateful_step_count=18)
TestChanges = Changes.TestCase
