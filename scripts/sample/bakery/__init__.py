"""A bakery's web shop, in Python.

Its last three sessions, which the manual quotes, come after these stories. They alone may name bakery/cache.py, since
README.md shows how many sessions that file has.
"""

from pathlib import Path

from sample.bakery import columns, orders, pickup_slots, receipts
from sample.project import Project


def tell(root: Path) -> None:
    shop = Project(root, "bakery")
    orders.store_them(shop)
    receipts.count_in_cents(shop)
    orders.import_the_menu(shop)
    columns.add_note(shop)
    receipts.show_the_vat(shop)
    columns.add_phone(shop)
    orders.unlock_the_database(shop)
    columns.add_collected_at(shop)
    receipts.translate(shop)
    receipts.fail_to_mail(shop)
    pickup_slots.tell(shop)
