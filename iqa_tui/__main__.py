"""Run as `python -m iqa_tui`."""

from iqa_tui.cli.main import main

if __name__ == "__main__":
    main()
