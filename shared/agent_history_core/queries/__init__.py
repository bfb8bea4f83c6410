"""One module per question. They only read."""
