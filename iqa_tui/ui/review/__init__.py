"""Reviewing the log: the browser, replay and labelling."""
