"""The index: all SQL, and the only code that writes.

`store/` has the stored tables, `projections/` the derived ones, and `refresh/` keeps both equal to the history.
"""
