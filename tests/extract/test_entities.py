"""Entities."""

import pytest

from agent_history_core.extract import entities, terms
from agent_history_core.sources.events import Kind, Message


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (
            Message(Kind.PROMPT, "Fix the rate limiter in src/api.py; it uses postgres and Node.js"),
            {"topic:rate limiter", "topic:PostgreSQL", "path:src/api.py"},
        ),
        (
            Message(Kind.EDIT, "+import numpy as np\n+from a.b import c\n-import old", path="/w/x.py"),
            {"api:numpy", "api:a", "path:x.py"},
        ),
        (
            Message(Kind.EDIT, "+import x from '@scope/pkg/sub'\n+import y from './local'", path="/w/x.ts"),
            {"api:@scope/pkg", "path:x.ts"},
        ),
        (Message(Kind.COMMAND, "npm install zod@3 --save"), {"command:npm install", "api:zod"}),
    ],
)
def test_entities(message, expected):
    assert set(entities.entities(message, terms.tokens(message.text), [], "/w")) == expected
