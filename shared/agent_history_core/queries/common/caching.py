"""Caching a method's results without keeping its object alive."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar
from weakref import WeakMethod

_Result = TypeVar("_Result")


def method_cache(method: Callable[..., _Result], most: int | None = None) -> Callable[..., _Result]:
    """For an object's own use. `self.x = cache(self._read_x)` is a cycle, which only a full collection frees.

    The daemon seldom makes one, and until then the cycle would keep every block that a request has read.
    """
    owned = WeakMethod(method)

    def call(*arguments: Any) -> _Result:
        alive = owned()
        assert alive, "the cache has outlived its object"
        return alive(*arguments)

    return lru_cache(most)(call)
