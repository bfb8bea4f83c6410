"""Invented sessions that meet a failure and get past it."""

from datetime import timedelta

from support.transcripts import START

WRAPPED, PLAIN = "shim pnpm test", "pnpm test"
REJECTED = "error: unrecognized subcommand 'pnpm'"
PASSED = "Tests  12 passed (12)"


def day(number):
    return START + timedelta(days=number)


def stumble(machine, name, number, cwd="/work/shop", agent="claude", error=REJECTED):
    """On the given day, the wrapper rejects the tests, and they pass without it."""
    session = getattr(machine, agent)(name, cwd=cwd, start=day(number)).prompt(f"Tidy part {number} of the basket")
    return session.run(WRAPPED, error, 2).run(PLAIN, PASSED).answer("Done.")
