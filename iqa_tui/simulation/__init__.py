"""Simulated users and databases, and runs of many dialogues."""
