"""The views. Each takes a `Visit`, asks operations, and returns a `Page`."""
