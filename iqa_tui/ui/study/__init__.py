"""The terminal side of a study: the wizard's screen, and a participant's line mode."""
