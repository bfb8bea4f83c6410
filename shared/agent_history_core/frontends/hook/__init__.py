"""The agents' hooks: a payload in, and at most a few lines of history out."""
