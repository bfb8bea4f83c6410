"""A seeded, invented history with labelled queries. It shows speed and regressions; it is too easy to show accuracy."""

import random
import uuid
from collections.abc import Callable
from datetime import timedelta
from itertools import accumulate
from pathlib import Path
from typing import Any

from sources.claude.writers import Claude
from sources.codex.writers import Codex
from support.transcripts import START

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_WORKFLOWS = (("ruff format .", "ruff check .", "pytest -q"), ("docker build .", "docker push app", "helm upgrade app"))


def prose(chance: random.Random) -> Callable[[int], str]:
    """A source of invented words, with the skewed frequencies of real ones."""
    vocabulary = ["".join(chance.choices(_SYLLABLES, k=chance.randint(2, 4))) for _ in range(20_000)]
    weights = list(accumulate(1 / rank for rank in range(20, len(vocabulary) + 20)))
    return lambda count: " ".join(chance.choices(vocabulary, cum_weights=weights, k=count))


def generate(folder: Path, sessions: int = 240) -> list[dict[str, Any]]:
    chance = random.Random(7)
    words, queries = prose(chance), []
    for number in range(sessions):
        key, agent = str(uuid.UUID(int=chance.getrandbits(128))), Claude if number % 4 else Codex
        session = agent(
            folder / agent.__name__.lower(), key, f"/work/app{number % 9}", START + timedelta(hours=7 * number)
        )
        for _ in range(chance.randint(1, 9)):
            prompt, answer, error = words(20), words(80), f"ValueError: {words(5)}"
            name, path = "load" + words(2).title().replace(" ", ""), f"src/{words(1)}.py"
            session.prompt(prompt).run(f"cat {path}", "\n".join(words(9) for _ in range(200)))
            session.run("pytest -q", f'  File "{path}", line 7\n{error}', 1).edit(path, words(9), f"def {name}():")
            for command in chance.choice(_WORKFLOWS):
                session.run(command, words(60))
            session.answer(answer)
        said = prompt.split()
        kind, query, evidence = (
            ("keywords", " ".join(chance.sample(said, 3)), said[0]),
            ("question", f"how did we {' '.join(answer.split()[30:35])}?", " ".join(answer.split()[30:35])),
            ("error", f'  File "/srv/other.py", line 99\n{error}', error),
            ("code", name, name),
            ("typo", " ".join(word[:2] + word[3:] for word in sorted(said, key=len)[-3:]), max(said, key=len)),
        )[number % 5]
        queries += [{"query": query, "kind": kind, "relevant": [key], "evidence": evidence}] * (number % 2)
    return queries
