"""The index: all SQL, and the only code that writes.

`store/` has the stored tables, `projections/` the derived ones, and `refresh/` keeps both equal to the history.
"""

# Imported here, where few frames are on the stack. At the end of the long chain of imports that leads to it, compiling
# its patterns has CPython map and unmap a chunk of its frame stack some 2,000 times, which costs each start 25 ms.
import agent_history_core.extract.entities  # noqa: F401
