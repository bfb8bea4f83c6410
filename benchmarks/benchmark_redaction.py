"""How many made-up secrets does redaction miss, and what does it take out of a history?

With a history, read the sample: only a person can tell which of its hits are false.
"""

import argparse
import random
import re
import time
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path

from harness import report

from agent_history_core.extract.text import printable, scrub
from agent_history_core.sources import SOURCES
from agent_history_core.sources.events import Message, Outcome
from agent_history_core.sources.values import flatten
from support import leaks

_MARK = re.compile(r"\[REDACTED[A-Z ]*\]")
# By what stands before the mark. The first that fits names the kind of hit.
_KINDS = {
    "in a URL": r"://\S*$",
    "after a scheme": r"(?i)(bearer|basic) $",
    "after a flag": r"""(^|\s)--?[\w-]+[ =]?["']?$""",
    "assigned": r"""[:=>]\s*\W{0,4}$""",
    "other": "",
}


def misses(rounds: int) -> None:
    rng = random.Random(1)
    made = list(leaks.leaks(1, rounds))
    for _ in range(rounds):
        made += [leaks.Leak("arguments", flatten(given), secret) for given, secret in leaks.arguments(rng)]
    missed = Counter(leak.kind for leak in made if leak.shows_in(scrub(leak.text)))
    for kind, count in Counter(leak.kind for leak in made).items():
        report(f"missed: {kind}", f"{missed[kind]} of {count}")
    report("missed", f"{missed.total()} of {len(made)}")


def texts(history: Path) -> Iterator[str]:
    """What the sources hand over to be scrubbed."""
    for source in SOURCES.values():
        for transcript in source.discover(str(history / source.name), None, lambda _: {}).transcripts.values():
            reading = source.read(transcript, None, printable)
            for event in (event for batch in reading.batches() for event in batch.events):
                if isinstance(event, Message):
                    yield event.text
                if isinstance(event, Message | Outcome):
                    yield event.output
            reading.close()


def changed_lines(text: str, scrubbed: str) -> Iterator[tuple[str, str]]:
    old, new = printable(text).split("\n"), scrubbed.split("\n")
    for tag, first, last, new_first, new_last in SequenceMatcher(None, old, new).get_opcodes():
        if tag == "replace":
            pairs = zip(old[first:last], new[new_first:new_last], strict=False)
            yield from (pair for pair in pairs if pair[0] != pair[1] and _MARK.search(pair[1]))


def hits(history: Path, shown: int) -> None:
    read = [text for text in texts(history) if text]
    began = time.process_time()
    scrubbed = list(map(scrub, read))
    report(f"CPU time for {sum(map(len, read)) / 1e6:.1f} million characters", f"{time.process_time() - began:.2f} s")
    pairs = [pair for pair in zip(read, scrubbed, strict=True) if _MARK.search(pair[1])]
    lines = sorted({line for pair in pairs for line in changed_lines(*pair)})
    marks = [(old, new, mark.start()) for old, new in lines if (mark := _MARK.search(new))]
    kinds = Counter(next(kind for kind in _KINDS if re.search(_KINDS[kind], new[:at][-200:])) for _, new, at in marks)
    for kind, count in kinds.most_common():
        report(f"distinct lines changed: {kind}", count)
    report("distinct lines changed", len(marks))
    for old, _, at in random.Random(1).sample(marks, min(shown, len(marks))):
        print(f"  {old[max(0, at - 50) : at].lstrip()}▶{old[at : at + 50]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="holds a home for each agent: claude/, codex/")
    parser.add_argument("--rounds", type=int, default=200, help="of made-up secrets, one in every layout")
    parser.add_argument("--sample", type=int, default=40, help="hits to print; they may be real secrets")
    given = parser.parse_args()
    misses(given.rounds)
    if given.folder:
        hits(given.folder.resolve(), given.sample)


if __name__ == "__main__":
    main()
