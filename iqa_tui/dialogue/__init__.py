"""The rules of a search dialogue: acts, slot state, objective and the turn record."""
