"""The edits of a file, and tracing a line on disk back through them."""
