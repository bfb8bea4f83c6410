"""Sessions among which a test plants its fact."""

from datetime import timedelta

import pytest

from support.transcripts import START

TRACEBACK = "Traceback (most recent call last):\n  File \"{}/app.py\", line {}, in <module>\nKeyError: '{}'"


@pytest.fixture
def tidy_decoys(machine):
    for number, topic in enumerate(["billing export", "login page", "search box", "image upload"]):
        session = machine.claude(f"decoy{number}", cwd="/work/other").prompt(f"Please tidy the {topic}")
        session.run("npm test", "fine").answer("Tidied.")


@pytest.fixture
def failing_decoys(machine):
    for number in range(12):
        session = machine.claude(f"decoy{number}", cwd="/work/other", start=START - timedelta(days=30))
        session.prompt(f"Please tidy chapter {number}").run("git status").run("ls").run("cat README.md")
        session.edit("README.md").run(f"make part{number}", TRACEBACK.format("/work/other", 3, f"other{number}"), 1)
        session.run("git add -A && git commit -m x && git push").answer("Tidied.")
