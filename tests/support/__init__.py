"""Invented transcripts, and a scratch machine to run the product on."""
