"""Telling a recorded time that can be true from one that a wrong clock gave."""

import time

_DRIFT_SECONDS = 300  # by which another machine's clock may be ahead


def horizon() -> float:
    """The latest time at which anything can have happened, in seconds since the epoch."""
    return time.time() + _DRIFT_SECONDS
