"""NumPy, for the whole product. It takes over 100 ms to import, so only the code that ranks passages imports this."""

import os

_THREADS = "OPENBLAS_NUM_THREADS"  # its library for linear algebra, which is never used, starts a thread for each core
_is_unset = _THREADS not in os.environ
os.environ.setdefault(_THREADS, "1")
try:
    import numpy as np
    from numpy.typing import NDArray
finally:
    if _is_unset:
        os.environ.pop(_THREADS, None)

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

__all__ = ["Flags", "Floats", "Integers", "np"]
