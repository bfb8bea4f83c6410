"""The turns of the session on pickup slots in which the booking is written."""

from sample.agents import ClaudeSession
from sample.bakery import routines

PLAN = ["List the slots of a day", "Refuse a ninth order", "Print the slot on the receipt", "Run the whole suite"]


def list_the_slots(s: ClaudeSession) -> None:
    s.ask("Slots, then. Do it on a branch, and start with the list of slots.")
    s.plan(PLAN, done=0)
    s.switch("pickup-slots", "git switch -c pickup-slots", "Switched to a new branch 'pickup-slots'")
    s.write(
        "bakery/slots.py",
        """
        OPENS, CLOSES = 7 * 60, 13 * 60
        MINUTES = 15
        CAPACITY = 8


        def times():
            starts = range(OPENS, CLOSES + 1, MINUTES)
            return [f"{start // 60:02}:{start % 60:02}" for start in starts]
    """,
    )
    s.write(
        "tests/test_slots.py",
        """
        from bakery import slots


        def test_the_last_slot_ends_at_closing_time():
            assert slots.times()[-1] == "12:45"
    """,
    )
    s.run(
        "pytest -q tests/test_slots.py",
        """
        tests/test_slots.py:5: in test_the_last_slot_ends_at_closing_time
        E   AssertionError: assert '13:00' == '12:45'
        1 failed in 0.07s
    """,
        code=1,
    )
    s.say("My range includes closing time itself, when the door is already locked.")
    s.edit(
        "bakery/slots.py",
        """
         def times():
        -    starts = range(OPENS, CLOSES + 1, MINUTES)
        +    starts = range(OPENS, CLOSES, MINUTES)
    """,
    )
    s.run("pytest -q tests/test_slots.py", "1 passed in 0.05s")
    s.say("`bakery/slots.py` lists 24 slots a day. The last starts at 12:45, so that it ends at closing time.")


def limit_them(s: ClaudeSession) -> None:
    s.ask("Now the limit. Check first who else places orders, I don't want to break the till.")
    s.delegate(
        "Find who places orders",
        "Find every caller of bakery.orders.place outside the tests, and say whether it could know a pickup time.",
        {
            "rg -n 'orders.place' bakery scripts": """
                bakery/checkout.py:31:    number = orders.place(customer, total(basket))
                bakery/till.py:18:    orders.place("walk-in", cents)
                scripts/rush.py:12:    orders.place(f"guest {number}", 330)
            """,
            "sed -n 16,18p bakery/till.py": """
                def sell(cents):
                    # Handed over at once.
                    orders.place("walk-in", cents)
            """,
        },
        """
        There are three callers. `bakery/checkout.py` is the web shop, and could pass a slot. `bakery/till.py` sells
        over the counter, and has no pickup time. `scripts/rush.py` is a load test.
        """,
    )
    s.say("The till has no pickup time, so the slot must be optional.")
    s.write(
        "migrations/006_slot.sql",
        """
        ALTER TABLE orders ADD COLUMN slot TEXT;
        CREATE INDEX orders_by_slot ON orders (slot);
    """,
    )
    routines.migrate(s, "006_slot.sql")
    s.edit(
        "bakery/slots.py",
        """
             return [f"{start // 60:02}:{start % 60:02}" for start in starts]
        +
        +
        +def has_room(db, slot):
        +    (taken,) = db.execute("SELECT count(*) FROM orders WHERE slot = ?", (slot,)).fetchone()
        +    return taken < CAPACITY
        +
        +
        +def free(db, day):
        +    return [time for time in times() if has_room(db, f"{day} {time}")]
    """,
    )
    s.edit(
        "bakery/orders.py",
        """
         from bakery.db import connect
        +from bakery.slots import has_room


        -def place(customer, total):
        +def place(customer, total, slot=None):
             with connect() as db:
        -        row = db.execute("INSERT INTO orders (customer, total) VALUES (?, ?)", (customer, total))
        +        if slot and not has_room(db, slot):
        +            return None
        +        values = (customer, total, slot)
        +        row = db.execute("INSERT INTO orders (customer, total, slot) VALUES (?, ?, ?)", values)
                 return row.lastrowid
    """,
    )
    s.edit(
        "tests/test_slots.py",
        """
        -from bakery import slots
        +from bakery import orders, slots
        +
        +
        +def book(number):
        +    return orders.place(f"guest {number}", 330, "2026-03-07 09:00")
        +
        +
        +def test_a_ninth_order_is_refused():
        +    assert [book(number) for number in range(9)][7:] == [8, None]
    """,
    )
    s.run("pytest -q tests/test_slots.py", "2 passed in 0.11s")
    s.plan(PLAN, done=2)
    s.say(
        "`place` takes an optional slot, and returns `None` if it is full. The till passes none, and works as before."
    )


def close_the_race(s: ClaudeSession) -> None:
    s.ask("What if two people take the last place at the same moment?")
    s.think("The count runs before any write lock is held, so both could see seven. A test with threads will show it.")
    s.edit(
        "tests/test_slots.py",
        """
        +from concurrent.futures import ThreadPoolExecutor
        +
         from bakery import orders, slots
    """,
    )
    s.edit(
        "tests/test_slots.py",
        """
        +def test_a_rush_cannot_overbook():
        +    with ThreadPoolExecutor(20) as pool:
        +        booked = len(list(filter(None, pool.map(book, range(20)))))
        +    assert booked == 8, "the slot is overbooked"
        +
        +
         def test_a_ninth_order_is_refused():
    """,
    )
    s.run(
        "pytest -q tests/test_slots.py",
        """
        tests/test_slots.py:13: in test_a_rush_cannot_overbook
        E   AssertionError: the slot is overbooked
        E   assert 11 == 8
        1 failed, 2 passed in 0.31s
    """,
        code=1,
    )
    s.say("Eleven got into a slot for eight. The lock has to be taken before the count.")
    s.edit(
        "bakery/orders.py",
        """
             with connect() as db:
        +        db.execute("BEGIN IMMEDIATE")  # so that nobody books between the count and the insert
                 if slot and not has_room(db, slot):
    """,
    )
    s.run("pytest -q tests/test_slots.py", "3 passed in 0.34s")
    s.say("""
        Both would have got it: with 20 customers at once, **11 were booked into a slot for 8**. That is fixed.

        ### The cause

        Each request counted the orders first, and took the write lock only for its `INSERT`. Several saw room at once.

        ### The fix

        ```python
        with connect() as db:
            db.execute("BEGIN IMMEDIATE")
            if slot and not has_room(db, slot):
                return None
        ```

        An [immediate transaction](https://www.sqlite.org/lang_transaction.html) takes the lock before the count, so
        the second customer waits a few milliseconds and then finds the slot full.
    """)
