"""The turn loop and its seats."""
