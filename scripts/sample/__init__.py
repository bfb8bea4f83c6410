"""The stories of the invented history that `agent-history --sample` queries. scripts/record_sample.py writes them."""
