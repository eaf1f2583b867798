"""The Textual screens and the line modes."""
