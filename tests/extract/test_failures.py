"""Error signatures."""

import pytest

from agent_history_core.extract import failures


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("src/a.ts(12,5): error TS2322: Type is wrong", "lib/b/c.ts(99,1): error TS2322: Type is wrong"),
        ("main.go:4:2: undefined: harbour", "./cmd/x/y.go:88:13: undefined: harbour"),
        (
            "2026-01-02T03:04:05Z ERROR job 81 lost /tmp/a1/x after 1.5s",
            "2025-11-12 13:14:15 ERROR job 7 lost C:\\Temp\\b\\y after 30s",
        ),
        ("Error: no object 3f786850e3 at 0x7ffe12", "Error: no object 7c1e0a52-93b4-4c7e-8d21-5a6f0e9b1c34 at 0x1"),
    ],
)
def test_a_signature_ignores_what_varies(one, other):
    assert failures.signature(one) == failures.signature(other)
    assert failures.error_lines(f"noise\n{one}\nnoise", failed=False) == [one]


def test_a_signature_keeps_what_tells_errors_apart():
    lines = [
        "error TS2322: x",
        "error TS2345: x",
        "Error: status 403",
        "Error: status 404",
        "No module named 'a'",
        "No module named 'b'",
    ]
    assert len(set(map(failures.signature, lines))) == len(lines)


@pytest.mark.parametrize(
    ("common", "wordings"),
    [
        (
            "command not found: pnpm",
            [
                "bash: pnpm: command not found",
                "/bin/bash: line 3: pnpm: command not found",
                "zsh:1: command not found: pnpm",
                "(eval):1: command not found: pnpm",
                "sh: 1: pnpm: not found",
                "/bin/sh: pnpm: not found",
                "fish: Unknown command: pnpm",
                "env: ‘pnpm’: No such file or directory",
                "Command 'pnpm' not found, did you mean:",
                "pnpm : The term 'pnpm' is not recognized as the name of a cmdlet, function, script file, or operable",
                "pnpm: The term 'pnpm' is not recognized as a name of a cmdlet, function, or executable program.",
                "'pnpm' is not recognized as an internal or external command,",
            ],
        ),
        (
            "cd: no such file or directory: web",
            [
                "bash: line 1: cd: web: No such file or directory",
                "(eval):cd:1: no such file or directory: web",
                "cd: no such file or directory: web",
                "sh: 1: cd: can't cd to web",
            ],
        ),
        ("permission denied: <path>", ["zsh: permission denied: ./go.sh", "bash: ./run.sh: Permission denied"]),
        ("no matches found: *.go", ["zsh:1: no matches found: *.go", "fish: No matches for wildcard '*.go'."]),
    ],
)
def test_a_signature_is_the_same_in_every_shell(common, wordings):
    assert {failures.signature(line) for line in wordings} == {common}
    assert all(failures.error_lines(line, failed=False) == [line] for line in wordings)
