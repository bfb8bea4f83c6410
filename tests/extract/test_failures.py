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
