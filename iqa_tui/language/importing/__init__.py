"""Turning public dialogue data into a corpus."""
