"""`iqa-tui reproduce`: the experiments of the two papers."""

from pathlib import Path

import click

from iqa_tui.cli.common import PATH, example, force_option, progress
from iqa_tui.cli.policy_options import jobs_option, seed_option
from iqa_tui.files import writing
from iqa_tui.text import printable


@click.group(epilog=example("reproduce policies --out results"))
def reproduce() -> None:
    """Rerun the experiments of the two papers."""


@reproduce.command(epilog=example("reproduce policies --out results"))
@click.option("--out", type=PATH, required=True, help="The folder for CSV, figures and report.")
@seed_option
@click.option(
    "--seeds",
    type=click.IntRange(1, 100),
    default=3,
    show_default=True,
    metavar="N",
    help="Training runs for each condition, counting up from --seed.",
)
@click.option(
    "--steps",
    type=click.IntRange(1_000, 10_000_000),
    default=96_000,
    show_default=True,
    metavar="N",
    help="Steps in each training run.",
)
@jobs_option
@force_option
def policies(out: Path, seed: int, seeds: int, steps: int, jobs: int | None, force: bool) -> None:
    """Train and test in all sixteen conditions of the policy paper.

    The report sets the results beside the paper's and beside the exact optimum.
    """
    from iqa_tui.learning.paper_recipe import Recipe
    from iqa_tui.learning.policy_paper.experiment import Design
    from iqa_tui.learning.policy_paper.reproduction import reproduce_policies

    design = Design(range(seed, seed + seeds), recipe=Recipe(steps=steps))
    with writing(out, force=force, folder=True) as draft, progress("Reproducing") as report:
        reproduce_policies(draft, design, jobs or -1, report)
    click.echo(printable(f"Wrote {out / 'report.md'}, with its CSV files and figures."))
