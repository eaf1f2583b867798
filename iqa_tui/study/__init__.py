"""Wizard-of-Oz studies: their design, server and participant page."""
