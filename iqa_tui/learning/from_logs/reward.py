"""PARADISE: regress ratings on success, turns and items, and turn the weights into an objective."""

from collections import defaultdict
from collections.abc import Collection
from math import ceil
from statistics import fmean
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from iqa_tui.dialogue.objective import DEFAULT_CONDITION, Condition
from iqa_tui.errors import IqaError
from iqa_tui.learning.from_logs.clustered import Regression, numbered
from iqa_tui.learning.from_logs.findings import Finding, Findings, Sample, TooLittleDataError
from iqa_tui.learning.statistics import Interval
from iqa_tui.session.replying import FREE_ACTS
from iqa_tui.store.filters import Filter
from iqa_tui.store.log import Log
from iqa_tui.store.studies import ratings

FEWEST_RATED = 30
FEWEST_OF_EACH = 5
"""Successes, and failures: penalties are measured against what success is worth."""
FEWEST_LENGTHS = 5
EXPONENTS = np.arange(2, 61) / 20
"""All that a `Condition` allows."""
FOLDS = 10
_WITHIN_FROM = 3
"""Rated dialogues a participant, from which it pays to compare each person only with themselves."""
_SUCCESS, _TURNS, _ITEMS, _BEND = range(4)


class _Rated(NamedTuple):
    """One entry for each rated dialogue."""

    rating: np.ndarray
    success: np.ndarray
    turns: np.ndarray
    items: np.ndarray
    cluster: np.ndarray
    within: bool = False

    @property
    def typical(self) -> float:
        """The list length at which the cost of one more item is best known."""
        return float(max(1, round(self.items.mean())))

    def centred(self, values: np.ndarray) -> np.ndarray:
        """Less each participant's mean, or the mean of all, which stands for an intercept."""
        groups = self.cluster if self.within else np.zeros_like(self.cluster)
        centred: np.ndarray = values - (np.bincount(groups, values) / np.bincount(groups))[groups]
        return centred

    def design(self, exponent: float = 1.0, *, bend: bool = False) -> np.ndarray:
        """The items' column has slope 1 at the typical length. `bend` adds how it changes with the
        exponent, so that the intervals allow for the exponent being estimated too."""
        ratio = self.items / self.typical
        curve = self.typical * ratio**exponent / exponent
        columns = [self.success, self.turns, curve]
        if bend:
            columns.append(curve * (np.log(np.where(ratio > 0, ratio, 1)) - 1 / exponent))
        return np.column_stack([self.centred(column) for column in columns])

    def regression(self, exponent: float = 1.0, *, bend: bool = False) -> Regression:
        return Regression(self.design(exponent, bend=bend), self.centred(self.rating), self.cluster)

    def separates(self, *, bend: bool) -> bool:
        design = self.design(bend=bend)
        return bool(np.linalg.matrix_rank(design, tol=1e-6) == design.shape[1])


def learn_reward(
    log: Log,
    chosen: Filter,
    questions: Collection[str] | None = None,
    *,
    curve: bool = False,
    base: Condition = DEFAULT_CONDITION,
    name: str = "learned",
) -> tuple[Condition, Findings]:
    """`base` with learned penalties. A rating is the mean of `questions`, or of every scale.

    With `curve`, a list costs a power of its length.
    """
    sample = Sample(log, chosen, "learn a reward")
    data = _gather(sample, questions, curve)
    exponents = EXPONENTS if curve else np.ones(1)
    best, fit = _fit_and_validate(data, exponents)
    exponent = float(exponents[best])
    model = data.regression(exponent, bend=curve)
    weights = data.regression(exponent).weights
    _require_worth(model, len(sample.groups))

    def found(value: float, interval: Interval | None = None) -> Finding:
        return Finding(float(value), interval, sample.sessions, len(sample.groups))

    def penalty(column: int) -> Finding:
        ends = model.ratio(column, _SUCCESS)
        value = -100 * weights[column] / weights[_SUCCESS]
        return found(value, ends and (-100 * ends[1], -100 * ends[0]))

    item = f"item at {data.typical:.0f} items" if curve else "item"
    figures = {
        f"rating per {label}": found(weights[column], model.estimate(column).ci95)
        for column, label in enumerate(("success", "turn", item))
    }
    penalties = {"turn penalty": penalty(_TURNS), f"penalty per {item}": penalty(_ITEMS)}
    per_turn, per_item = (max(0.0, each.value) for each in penalties.values())
    figures |= penalties
    if curve:
        figures["item exponent"] = found(exponent, _exponent_interval(data, exponent))
        figures["cross-validated R², straight"] = found(_fit_and_validate(data, np.ones(1))[1])
    figures["cross-validated R²"] = found(fit)
    condition = replace(
        base,
        name=name,
        turn_penalty=round(per_turn, 4),
        item_penalty=float(f"{per_item / (exponent * data.typical ** (exponent - 1)):.4g}"),
        item_exponent=exponent,
        completion_weight=1.0,
    )
    return condition, sample.findings(figures, _notes(data, figures, penalties))


def _gather(sample: Sample, questions: Collection[str] | None, curve: bool) -> _Rated:
    given: dict[str | None, list[float]] = defaultdict(list)
    for rating in ratings(sample.log, sample.chosen.study):
        if rating.value is not None and (questions is None or rating.item in questions):
            given[rating.session].append(rating.value)
    rows, groups = [], []
    for session in sample:
        turns = session.stored.standing
        if session.id in given and (end := turns[-1].outcome) and end.success is not None:
            sample.keep(session)
            # The whole task was rated, and starting over resets an outcome's own counts.
            taken = sum(turn.decision.act not in FREE_ACTS for turn in turns)
            shown = sum(len(turn.items) for turn in turns)
            rows.append((fmean(given[session.id]), end.success, taken, shown))
            groups.append(session.group)
    sample.require(
        "Ratings come from the questions that a study asks after each task.",
        (len(rows), FEWEST_RATED, "rated dialogues"),
    )
    rating_, success, taken_, items = np.array(rows, float).T
    sample.require(
        "Success, turns and list length must all vary. Try more noise, or other policies.",
        (int(success.sum()), FEWEST_OF_EACH, "successes"),
        (int((1 - success).sum()), FEWEST_OF_EACH, "failures"),
        (len(set(items)), FEWEST_LENGTHS if curve else 2, "different list lengths"),
    )
    pooled = _Rated(rating_, success, taken_, items, numbered(groups))
    within = pooled._replace(within=True)
    if len(rows) >= _WITHIN_FROM * len(sample.groups) and within.separates(bend=curve):
        return within
    if not pooled.separates(bend=curve):
        raise IqaError(
            "Success, turns and items do not vary apart in these dialogues, so the ratings cannot "
            "show what each is worth.\nAdd a condition with another policy or list size."
        )
    return pooled


def _fit_and_validate(data: _Rated, exponents: np.ndarray) -> tuple[int, float]:
    """The best exponent's place, and R² on participants whom weights and exponent did not see."""
    y, fold = data.centred(data.rating), data.cluster % FOLDS
    designs = [data.design(exponent) for exponent in exponents]
    if not data.within:
        designs = [np.column_stack([x, np.ones(len(y))]) for x in designs]

    def fitted(rows: np.ndarray) -> tuple[int, np.ndarray]:
        misses = np.array([y - x @ np.linalg.lstsq(x[rows], y[rows])[0] for x in designs])
        best = int((misses[:, rows] ** 2).sum(axis=1).argmin())
        return best, misses[best, ~rows]

    error = sum((fitted(fold != each)[1] ** 2).sum() for each in set(fold))
    return fitted(fold >= 0)[0], float(1 - error / (y @ y)) if y.any() else 0.0


def _exponent_interval(data: _Rated, best: float) -> Interval:
    """The exponents that the ratings do not reject. That holds even where lists cost little."""
    kept = [best, *(e for e in EXPONENTS if data.regression(e, bend=True).estimate(_BEND).p > 0.05)]
    half_step = (EXPONENTS[1] - EXPONENTS[0]) / 2
    low, high = np.clip([min(kept) - half_step, max(kept) + half_step], *EXPONENTS[[0, -1]])
    return float(low), float(high)


def _require_worth(model: Regression, people: int) -> None:
    worth = model.estimate(_SUCCESS)
    low, high = worth.ci95
    if low > 1e-9:
        return
    advice = "Check that a higher rating is a better one, or choose another with --rating."
    if worth.mean > 1e-9:
        # Twice the present margin's share of the effect gives about four chances in five.
        needed = ceil(2 * people * ((worth.mean - low) / worth.mean) ** 2)
        advice = f"It has {people} participants, and at this rate it needs about {needed:,}."
    raise TooLittleDataError(
        f"The ratings do not show that success is worth anything ({low:.2f} to {high:.2f} points), "
        f"so turns and items cannot be priced against it.\n{advice}"
    )


def _notes(data: _Rated, figures: dict[str, Finding], penalties: dict[str, Finding]) -> list[str]:
    notes = [
        f"Penalties are in points, where success is 100. The dialogues had {data.turns.min():.0f} "
        f"to {data.turns.max():.0f} turns and {data.items.min():.0f} to {data.items.max():.0f} "
        "items, and beyond that the objective extrapolates."
    ]
    if data.within:
        notes.append("Each participant has their own baseline, and R² is of what that leaves.")
    for label, figure in penalties.items():
        if figure.value <= 0:
            notes.append(f"The {label} is not positive, so the file has 0: a policy gets it free.")
        elif figure.ci95 is None or figure.ci95[0] <= 0:
            notes.append(f"The {label} may be zero. Four times the data would halve its interval.")
    if figures["cross-validated R²"].value <= 0:
        notes.append("The fit predicts held-out ratings no better than their mean does.")
    return notes
