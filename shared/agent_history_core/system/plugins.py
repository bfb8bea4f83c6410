"""Finding the folders that extend the product, so that adding one needs no edit elsewhere."""

import os
from importlib import import_module
from typing import Any


def folders_of(package: str, attribute: str) -> dict[str, Any]:
    """For each subpackage that defines `attribute`, its full name and that value, in the order of the names."""
    found = {}
    for place in import_module(package).__path__:
        for name in sorted(os.listdir(place)):
            if name.isidentifier() and os.path.isfile(os.path.join(place, name, "__init__.py")):
                defined = vars(import_module(f"{package}.{name}"))
                if attribute in defined:
                    found[f"{package}.{name}"] = defined[attribute]
    return found
