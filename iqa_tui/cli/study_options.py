"""What the `study` commands share."""

from pathlib import Path

import click

from iqa_tui.cli.common import completing
from iqa_tui.paths import home
from iqa_tui.study.design import study_file
from iqa_tui.study.plan import STUDIES


def _names() -> list[str]:
    """The launched studies, and the files here that could be one."""
    return sorted(
        {each.stem for each in (*home().glob(f"{STUDIES}/[!.]*"), *Path().glob("*.toml"))}
    )


complete_study = completing(_names)
study_argument = click.argument(
    "path", metavar="STUDY", type=study_file, shell_complete=complete_study
)
pilot_option = click.option("--pilot", is_flag=True, help="The pilot, whose data is kept apart.")
