"""What the `study` commands share."""

import click

from iqa_tui.study.design import study_file

study_argument = click.argument("path", metavar="STUDY", type=study_file)
pilot_option = click.option("--pilot", is_flag=True, help="The pilot, whose data is kept apart.")
