"""Limits on input and output. docs/reliability.md says what happens past each."""

LINE_BYTES = 96 << 20
MESSAGE_CHARS = 4 << 20
OUTPUT_CHARS = 16_000
QUERY_CHARS = 100_000
QUERY_WORDS = 32
REQUEST_BYTES = 1 << 20
REPLY_BYTES = 256 << 20
CONNECTIONS = 256
MCP_CHARS = 30_000
RESULTS = 100_000
