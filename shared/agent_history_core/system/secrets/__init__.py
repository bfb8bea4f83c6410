"""What tells a secret: its name, and the look of its value. The sources and redaction both ask here."""

MARK = "[REDACTED]"
KEY_MARK = "[REDACTED PRIVATE KEY]"
