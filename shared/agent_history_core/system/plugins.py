"""Finding the folders that extend the product, so that adding one needs no edit elsewhere."""

import os
from collections.abc import Iterable, Iterator
from importlib import import_module
from typing import Any


def folders_of(package: str, attribute: str) -> dict[str, Any]:
    """For each subpackage that defines `attribute`, its full name and that value, in the order of the names."""
    return _defining(package, attribute, _children(package, with_files=False))


def modules_of(package: str, attribute: str) -> dict[str, Any]:
    """Like `folders_of`, where a single file will do as well as a folder."""
    return _defining(package, attribute, _children(package, with_files=True))


def _children(package: str, with_files: bool) -> Iterator[str]:
    """Listed by hand, since importing pkgutil would slow the shim's start."""
    for place in import_module(package).__path__:
        for entry in sorted(os.listdir(place)):
            name, ending = os.path.splitext(entry)
            if name.startswith("_") or not name.isidentifier():
                continue
            is_folder = not ending and os.path.isfile(os.path.join(place, entry, "__init__.py"))
            if is_folder or (with_files and ending == ".py"):
                yield name


def _defining(package: str, attribute: str, children: Iterable[str]) -> dict[str, Any]:
    modules = [import_module(f"{package}.{name}") for name in children]
    return {module.__name__: vars(module)[attribute] for module in modules if attribute in vars(module)}


class ImportedOnUse:
    """A class attribute whose module is imported when it is first read, and not at each start."""

    def __init__(self, module: str, name: str) -> None:
        self._module, self._name = module, name

    def __get__(self, instance: object, owner: type) -> Any:
        return getattr(import_module(self._module), self._name)
