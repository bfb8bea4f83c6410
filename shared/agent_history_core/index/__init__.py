"""The index: its schema, and the only code that writes it."""
