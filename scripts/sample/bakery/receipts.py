"""The bakery's receipts: their sums, their tax, their language and their way to the customer."""

from sample.agents import ClaudeSession, CodexSession
from sample.bakery import routines
from sample.project import Project


def count_in_cents(shop: Project) -> None:
    shop.add(
        "bakery/receipt.py",
        """
        def total(items):
            return sum(item.price * item.count for item in items)


        def money(amount):
            return f"€{amount}"


        def footer(items):
            return [f"Total {money(total(items))}"]
    """,
    )
    s = CodexSession(shop, "2025-10-14 14:10", "Count money in cents")
    s.ask("A receipt for three pretzels says €3.3000000000000003. A customer has framed it.")
    s.cat("bakery/receipt.py")
    s.write(
        "tests/test_pretzels.py",
        """
        from bakery.receipt import footer


        def test_three_pretzels(basket):
            assert "Total €3.30" in footer(basket(pretzel=3))
    """,
    )
    s.run(
        "pytest -q tests/test_pretzels.py",
        """
        E   AssertionError: assert 'Total €3.30' in ['Total €3.3000000000000003']
        1 failed in 0.08s
    """,
        code=1,
    )
    s.edit(
        "bakery/receipt.py",
        """
        -    return sum(item.price * item.count for item in items)
        +    return sum(item.cents * item.count for item in items)


        -def money(amount):
        -    return f"€{amount}"
        +def money(cents):
        +    return f"€{cents // 100}.{cents % 100:02}"
    """,
    )
    s.run("pytest -q tests/test_pretzels.py", "1 passed in 0.06s")
    s.say("""
        1.10 has no exact binary form, so three of them came to a little over 3.30. Receipts now add whole cents.

        We chose integer cents over `Decimal` because SQLite and JSON both keep integers exactly, and neither has a
        decimal type. The orders that are already stored are still in euros.
    """)
    s.ask("Convert those too. From now on, never use floats for money.")
    s.write("migrations/002_cents.sql", "UPDATE orders SET total = CAST(round(total * 100) AS INTEGER);")
    routines.migrate_without_a_database(s)
    s.run("BAKERY_DB=dev.db python -m bakery.migrate", "Applied 002_cents.sql")
    routines.run_tests_with_redis_down(s, 19)
    routines.lint(s)
    s.commit("Count money in cents")
    s.say("Stored totals are in cents too, and all 19 tests pass.")


def show_the_vat(shop: Project) -> None:
    s = ClaudeSession(shop, "2025-11-25 09:25", "Show the VAT on receipts")
    s.ask("The accountant wants the 7% VAT on each receipt. Our prices include it. What are the options?")
    s.say("""
        It can be rounded for each line or once for the receipt. The two can differ by a cent or two, so use the way
        that the accountant books it.
    """)
    with s.taken_back():
        s.ask("Round it for each line.")
        s.edit(
            "bakery/receipt.py",
            """
            -    return [f"Total {money(total(items))}"]
            +    vat = sum((item.cents * item.count * 7 + 53) // 107 for item in items)
            +    return [f"Total {money(total(items))}", f"VAT 7% {money(vat)}"]
        """,
        )
        s.say("Each line is rounded, and the receipt shows their sum.")
    s.ask("I asked her: round it once, on the total.")
    s.edit(
        "bakery/receipt.py",
        """
        -    return [f"Total {money(total(items))}"]
        +    vat = (total(items) * 7 + 53) // 107  # included in the price, to the nearest cent
        +    return [f"Total {money(total(items))}", f"VAT 7% {money(vat)}"]
    """,
    )
    routines.run_tests(s, 19)
    routines.lint(s)
    s.commit("Show the VAT on receipts")
    s.say("VAT is rounded once, on the total, because that is how the accountant books it. €3.30 includes €0.22.")
    s.ask("Ship it to staging.")
    routines.ship(s, "1.2.0", is_logged_out=True)
    s.say("Version 1.2.0 is on staging.")


def translate(shop: Project) -> None:
    s = CodexSession(shop, "2026-01-27 11:00", "Receipts in German", branch="german-receipts")
    s.ask("Half our customers would like the receipt in German: „Summe 3,30 €“ and „MwSt.“. Open a PR for Zoë to read.")
    s.edit(
        "bakery/receipt.py",
        """
        -def money(cents):
        -    return f"€{cents // 100}.{cents % 100:02}"
        +def money(cents, language):
        +    euros, rest = divmod(cents, 100)
        +    return f"{euros},{rest:02} €" if language == "de" else f"€{euros}.{rest:02}"


        -def footer(items):
        +def footer(items, language="en"):
        +    total_label, vat_label = ("Summe", "MwSt.") if language == "de" else ("Total", "VAT")
             vat = (total(items) * 7 + 53) // 107  # included in the price, to the nearest cent
        -    return [f"Total {money(total(items))}", f"VAT 7% {money(vat)}"]
        +    return [f"{total_label} {money(total(items), language)}", f"{vat_label} 7% {money(vat, language)}"]
    """,
    )
    s.edit(
        "tests/test_pretzels.py",
        """
             assert "Total €3.30" in footer(basket(pretzel=3))
        +    assert footer(basket(pretzel=3), "de") == ["Summe 3,30 €", "MwSt. 7% 0,22 €"]
    """,
    )
    routines.run_tests_with_redis_down(s, 24)
    routines.lint(s)
    s.commit("Print receipts in German")
    address = s.pull_request("Print receipts in German", 14)
    s.say(f"""
        The pull request is open: {address}

        I did not use `locale.setlocale`, because it changes the whole process, and two customers with different
        languages can check out at once.
    """)


def fail_to_mail(shop: Project) -> None:
    s = CodexSession(shop, "2026-02-17 17:20", "Receipt mails stopped arriving")
    s.ask("Nobody has had a receipt by mail since Saturday.")
    for port in (587, 465):
        s.run(
            f"SMTP_PORT={port} python -m bakery.mail --test sam@bakery.example",
            """
            Traceback (most recent call last):
              File "/home/sam/bakery/bakery/mail.py", line 21, in send
            smtplib.SMTPAuthenticationError: (535, b'5.7.8 Account suspended')
        """,
            code=1,
        )
    s.run("git log --oneline --since=2026-02-01 -- bakery/mail.py")
    s.say("""
        I could not fix this. The mail provider answers "Account suspended" on both ports, and our mail code has not
        changed this month. You will have to ask the provider to reopen the account.
    """)
