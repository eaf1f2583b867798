"""Policies: they decide what the system does next, and do not train."""
