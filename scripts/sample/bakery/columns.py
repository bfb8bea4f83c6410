"""Three times the same chore: a migration that gives the orders a column."""

from sample.agents import ClaudeSession, CodexSession, GeminiSession
from sample.bakery import routines
from sample.project import Project
from sample.session import Session


def add_note(shop: Project) -> None:
    s = CodexSession(shop, "2025-11-12 13:30", "Add a note to orders")
    s.ask("Add a migration for a note column on orders. People want to write things like 'sliced, please'.")
    _add_column(s, "003_note.sql", "note", tests=19, forgets_the_database=True)
    s.say("Orders have a `note` column, empty for the old ones. I migrated dev.db and dumped schema.sql again.")


def add_phone(shop: Project) -> None:
    s = GeminiSession(shop, "2025-12-09 10:20", "Add a phone number to orders")
    s.ask("Add a migration for a phone column on orders, so we can ring people who forget their cake.")
    _add_column(s, "004_phone.sql", "phone", tests=24, forgets_the_database=True)
    s.say("Orders have a `phone` column. It is text, since a number would lose the leading zero and the plus of +49.")


def add_collected_at(shop: Project) -> None:
    s = ClaudeSession(shop, "2026-01-13 16:45", "Record when an order is collected")
    s.ask("""
        Add a migration for a collected_at column on orders. Never edit a migration that is already committed, always
        add a new one.
    """)
    _add_column(s, "005_collected_at.sql", "collected_at", tests=24, forgets_the_database=False)
    s.say("`collected_at` is in a migration of its own. It stays empty while an order is still on the shelf.")


def _add_column(s: Session, migration: str, column: str, tests: int, forgets_the_database: bool) -> None:
    earlier = [path.removeprefix("migrations/") for path in s.project.files if path.startswith("migrations/")]
    s.run("ls migrations", "\n".join(earlier))
    s.write(f"migrations/{migration}", f"ALTER TABLE orders ADD COLUMN {column} TEXT;")
    if forgets_the_database:
        routines.migrate_without_a_database(s)
    routines.migrate(s, migration)
    s.run("BAKERY_DB=dev.db python scripts/dump_fixtures.py", "Wrote tests/fixtures/orders.json")
    routines.run_tests(s, tests)
    s.commit(f"Add {column} to orders")
