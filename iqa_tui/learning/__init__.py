"""Trainers, evaluation, statistics and the papers' experiments."""
