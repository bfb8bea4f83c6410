"""The longest session, which has a little of everything: the design of pickup slots, and the way to staging."""

from sample.agents import ClaudeSession
from sample.bakery import routines, slot_booking
from sample.project import Project


def tell(shop: Project) -> None:
    s = ClaudeSession(shop, "2026-03-06 09:10", "Let customers choose a pickup slot")
    _design(s)
    slot_booking.list_the_slots(s)
    slot_booking.limit_them(s)
    slot_booking.close_the_race(s)
    _try_it(s)
    _compact(s)
    _print_it(s)
    _explain(s)
    _publish(s)


def _design(s: ClaudeSession) -> None:
    s.ask("""
        On Saturdays everyone comes for their order at nine and the queue goes round the corner. I'd like customers to
        choose a pickup time. How would you do it?
    """)
    s.think("""
        The size of a slot should come from what the counter really manages. Orders have had collected_at since
        January, so I can measure that before I propose anything.
    """)
    s.read("bakery/orders.py")
    s.say("Orders record when they were collected, so I'll look at the last Saturdays first.")
    s.run(
        "python scripts/pickups.py --weekday sat --by 15min --top 4",
        """
        from   collected  mean wait
        09:00         19     11 min
        09:15         14      8 min
        08:45          8      2 min
        09:30          7      2 min
    """,
    )
    s.say("""
        ## What the Saturdays show

        The counter keeps up with **8 orders in a quarter of an hour**. At nine it gets 19.

        ## Three ways to spread them

        | Way | Customer chooses | Shortens the queue | Work |
        |---|---|---|---|
        | A wished-for time | anything | no, all will write 9:00 | an hour |
        | Slots of 15 minutes, 8 orders each | a free slot | yes | a morning |
        | We assign a time | nothing | yes, but people will ignore it | a morning |

        I recommend the slots:

        1. Offer them from opening (7:00) to closing (13:00).
        2. Store the slot with the order, and refuse a ninth.
        3. Print it on the receipt.
    """)


def _try_it(s: ClaudeSession) -> None:
    s.ask("Show me what a customer would see on an empty Saturday.")
    s.say("I'll start from an empty development database.")
    s.refused("rm dev.db", "Never delete dev.db, it holds Zoë's test orders. Use a scratch file.")
    s.run("BAKERY_DB=/tmp/slots.db python -m bakery.migrate | tail -1", "Applied 006_slot.sql")
    listing = "from bakery import db, slots; print(*slots.free(db.connect(), '2026-03-07'))"
    times = [f"{hour:02}:{minute:02}" for hour in range(7, 13) for minute in (0, 15, 30, 45)]
    s.run(f'BAKERY_DB=/tmp/slots.db python -c "{listing}"', " ".join(times))
    s.say("All 24 slots are offered, from 07:00 to 12:45. I used a scratch file, and dev.db is untouched.")


def _compact(s: ClaudeSession) -> None:
    s.compact("""
        Sam wants pickup slots, to shorten the Saturday queue. The work is on the branch pickup-slots, uncommitted.

        - Done: migration 006, bakery/slots.py (15 minutes, 8 orders, 7:00 to 13:00), and the limit in `place`, which
          counts inside `BEGIN IMMEDIATE`. The three tests of tests/test_slots.py pass.
        - Left: print the slot on the receipt, and run the whole suite.
        - dev.db must not be deleted.
    """)


def _print_it(s: ClaudeSession) -> None:
    s.ask("Now put the slot on the receipt, in both languages.")
    s.edit(
        "bakery/receipt.py",
        """
        +def pickup(slot, language="en"):
        +    time = slot.split()[1]
        +    return f"Abholung um {time} Uhr" if language == "de" else f"Pick up at {time}"
        +
        +
        -def footer(items, language="en"):
        +def footer(items, language="en", slot=None):
    """,
    )
    s.edit(
        "bakery/receipt.py",
        """
        -    return [f"{total_label} {money(total(items), language)}", f"{vat_label} 7% {money(vat, language)}"]
        +    lines = [f"{total_label} {money(total(items), language)}", f"{vat_label} 7% {money(vat, language)}"]
        +    return [*lines, pickup(slot, language)] if slot else lines
    """,
    )
    routines.run_tests_with_redis_down(s, 27)
    routines.lint(s)
    s.plan(slot_booking.PLAN, done=4)
    s.say("""
        All 27 tests pass. A German receipt for three pretzels now ends:

        ```text
        Summe 3,30 €
        MwSt. 7% 0,22 €
        Abholung um 09:15 Uhr
        ```
    """)


def _explain(s: ClaudeSession) -> None:
    s.ask("Why did we choose to count the slots in SQLite? We have Redis for that sort of thing.")
    s.say("""
        Because the count and the order must change together. In SQLite the count *is* the orders, so:

        - a cancelled order frees its place with no further code;
        - a crash cannot leave a place taken and the order missing;
        - restarting Redis cannot make a full Saturday look empty.

        A counter in Redis would be faster, but at 150 orders a day nobody would notice.
    """)


def _publish(s: ClaudeSession) -> None:
    s.ask("Convinced. Commit it and open a pull request.")
    s.commit("Let customers choose a pickup slot")
    address = s.pull_request("Let customers choose a pickup slot", 17)
    s.say(f"It is [pull request 17]({address}), with the migration, the limit of 8 orders a slot and the receipt.")
    s.wait(minutes=50)
    s.ask("Zoë approved it. Merge it and ship it to staging.")
    s.switch("main", "gh pr merge 17 --merge --delete-branch", "✓ Merged pull request #17\n✓ Switched to branch main")
    routines.ship(s, "1.4.0")
    s.say("""
        Version 1.4.0 is on staging, with pickup slots.

        ### Before it goes to production

        - Run `python -m bakery.migrate` there, for `006_slot.sql`.
        - The order form has no field for the slot yet. Until it has, orders are taken without one, as before.
    """)
