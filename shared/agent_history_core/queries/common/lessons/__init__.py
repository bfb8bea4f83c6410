"""What history teaches about a project: its pitfalls, the person's rules, and the commands that work."""
