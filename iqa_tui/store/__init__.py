"""The session log, with its imports and exports."""
