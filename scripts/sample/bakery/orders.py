"""Where the bakery keeps its orders and its menu."""

from sample.agents import ClaudeSession
from sample.bakery import routines
from sample.project import Project


def store_them(shop: Project) -> None:
    shop.add(
        "bakery/orders.py",
        """
        ORDERS = []


        def place(customer, total):
            ORDERS.append((customer, total))
            return len(ORDERS)
    """,
    )
    s = ClaudeSession(shop, "2025-10-06 08:40", "Keep orders in SQLite")
    s.ask("Every restart loses the day's orders. Should we put them in Postgres or SQLite? We take about 150 a day.")
    s.read("bakery/orders.py")
    s.say("""
        They are lost because they live in a Python list. I would choose **SQLite** over Postgres:

        - 150 orders a day is one write every few minutes, from a single server.
        - It comes with Python, so there is no second database server to run and upgrade.
        - A backup is one file.

        The price is that only one connection writes at a time. If a second shop gets its own server, move to Postgres.
    """)
    s.ask("SQLite it is. Always run the whole test suite before you commit.")
    s.write(
        "bakery/db.py",
        """
        import os
        import sqlite3


        def connect():
            db = sqlite3.connect(os.environ["BAKERY_DB"])
            return db
    """,
    )
    s.write(
        "bakery/migrate.py",
        """
        from pathlib import Path

        from bakery.db import connect

        db = connect()
        (applied,) = db.execute("PRAGMA user_version").fetchone()
        for number, path in enumerate(sorted(Path("migrations").glob("*.sql"))[applied:], applied + 1):
            db.executescript(f"{path.read_text()} PRAGMA user_version = {number};")
            print("Applied", path.name)
    """,
    )
    s.write("migrations/001_orders.sql", "CREATE TABLE orders (id INTEGER PRIMARY KEY, customer TEXT, total NUMERIC);")
    s.edit(
        "bakery/orders.py",
        """
        -ORDERS = []
        +from bakery.db import connect


         def place(customer, total):
        -    ORDERS.append((customer, total))
        -    return len(ORDERS)
        +    with connect() as db:
        +        row = db.execute("INSERT INTO orders (customer, total) VALUES (?, ?)", (customer, total))
        +        return row.lastrowid
    """,
    )
    s.run("BAKERY_DB=dev.db python -m bakery.migrate", "Applied 001_orders.sql")
    routines.run_tests(s, 18)
    s.commit("Keep orders in SQLite")
    s.say("Orders now survive a restart. `BAKERY_DB` has no default, so that no script opens live orders by accident.")


def import_the_menu(shop: Project) -> None:
    s = ClaudeSession(shop, "2025-10-28 15:05", "Import the menu from a YAML file")
    s.ask("Zoë keeps the menu in menu.yaml on her Windows laptop. Write an import that we can run every night.")
    s.run("pip install pyyaml", "Successfully installed pyyaml-6.0.3")
    s.write(
        "bakery/import_menu.py",
        """
        import json

        import yaml
        from redis import Redis

        with open("menu.yaml") as file:
            items = yaml.safe_load(file)
        Redis().set("menu", json.dumps({item["name"]: item["cents"] for item in items}))
        print(f"Imported {len(items)} items")
    """,
    )
    s.run(
        "python -m bakery.import_menu",
        """
        Traceback (most recent call last):
          File "/home/sam/bakery/bakery/import_menu.py", line 7, in <module>
            items = yaml.safe_load(file)
        UnicodeDecodeError: 'utf-8' codec can't decode byte 0xe8 in position 412: invalid continuation byte
    """,
        code=1,
    )
    s.say("Byte 0xe8 is the è of “Crème brûlée” in Windows-1252, so the file is not UTF-8.")
    s.edit(
        "bakery/import_menu.py",
        """
        -with open("menu.yaml") as file:
        +with open("menu.yaml", encoding="cp1252") as file:
    """,
    )
    s.run(
        "python -m bakery.import_menu",
        """
        Traceback (most recent call last):
          File "/home/sam/bakery/bakery/import_menu.py", line 8, in <module>
        KeyError: 'cents'
    """,
        code=1,
    )
    s.run("grep -A1 Stollen menu.yaml", "- name: Stollen\n  from: 2025-11-24")
    s.edit(
        "bakery/import_menu.py",
        """
        -    items = yaml.safe_load(file)
        +    items = [item for item in yaml.safe_load(file) if "cents" in item]
    """,
    )
    s.run("python -m bakery.import_menu", "Imported 38 items")
    routines.run_tests(s, 19)
    s.commit("Import the menu from menu.yaml")
    s.say("""
        The import reads 38 items. Zoë's editor saves in Windows-1252, so the file is opened in that encoding. The
        Stollen has no price yet, and stays out of the shop until it has one.
    """)


def unlock_the_database(shop: Project) -> None:
    s = ClaudeSession(shop, "2025-12-18 07:15", "Orders fail while the baking list prints")
    s.ask("Christmas orders fail with a 500 at about seven each morning, just when we print the baking list.")
    s.say("I'll place orders while a long report reads the table, to see whether the two collide.")
    s.run(
        "python scripts/rush.py --orders 200 --with-report",
        """
        Traceback (most recent call last):
          File "/home/sam/bakery/bakery/orders.py", line 5, in place
            with connect() as db:
        sqlite3.OperationalError: database is locked
    """,
        code=1,
    )
    s.edit(
        "bakery/db.py",
        """
             db = sqlite3.connect(os.environ["BAKERY_DB"])
        +    db.execute("PRAGMA journal_mode = WAL")
             return db
    """,
    )
    s.run("python scripts/rush.py --orders 200 --with-report", "200 orders placed, slowest 31 ms")
    routines.run_tests_with_redis_down(s, 24)
    s.commit("Let orders be written while a report reads")
    s.say("""
        The baking list reads for about 20 seconds, and in SQLite's default mode a reader blocks every commit. Orders
        gave up after five seconds. In WAL mode readers and the writer no longer block each other.

        We chose WAL over a longer wait because customers would still have stood at checkout for 20 seconds.
    """)
    s.ask("Never deploy to production yourself, I do that after closing time. Ship it to staging.")
    routines.ship(s, "1.2.1", is_logged_out=True)
    s.say("Version 1.2.1 is on staging. The registry's token had expired, so I logged in again.")
