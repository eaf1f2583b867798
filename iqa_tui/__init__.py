"""A terminal lab for dialogue that searches a database."""
