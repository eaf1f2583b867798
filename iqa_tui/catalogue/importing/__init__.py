"""Turning a user's table into a domain."""
