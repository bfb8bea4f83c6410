"""A seeded property: no query's text is ever taken for syntax."""

from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from agent_history_core.errors import UsageError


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
