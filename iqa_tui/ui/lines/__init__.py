"""The line modes: `--plain` for people and `--json` for programs. Neither loads Textual."""
