"""Which prompts history could answer."""

import pytest

from agent_history_core.extract.prompt_kinds import PromptKind, kind_of

PROMPTS = {
    PromptKind.ABOUT_THE_PAST: [
        "How did we fix the redis timeout?",
        "remind me which port the kiosk uses",
        "我们上次为什么换掉了缓存",
    ],
    PromptKind.QUESTION: ["Which queue carries the refunds?", "Pourquoi le cache expire-t-il si vite ?"],
    PromptKind.TOPIC: ["kiosk printer firmware mismatch", "this again:\nValueError: bad voucher checksum"],
    PromptKind.OTHER: [
        "Fix the failing tests",
        "yes, and commit it",
        "why did you do this?",
        "but how is that working?",
        "can we move the button?",
        "1.2-1.5",
        "/release patch",
        "How did we " + "x " * 300,
    ],
}


@pytest.mark.parametrize(("prompt", "kind"), [(one, kind) for kind, some in PROMPTS.items() for one in some])
def test_each_kind(prompt, kind):
    assert kind_of(prompt) is kind
