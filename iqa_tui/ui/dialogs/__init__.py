"""Screens that open over the dialogue."""
