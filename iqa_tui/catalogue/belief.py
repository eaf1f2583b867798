"""A probability for each row of being the one that the user wants, by Bayes' rule."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from iqa_tui.catalogue.arrays import Ints
from iqa_tui.catalogue.column import Column
from iqa_tui.catalogue.confusions import sources
from iqa_tui.dialogue.objective import Condition
from iqa_tui.dialogue.state import Evidence, Finding, Search, Slot, Status

if TYPE_CHECKING:
    from iqa_tui.catalogue.domain import Domain

Floats = NDArray[np.float64]

_SLIP = 0.002
"""The chance that a value is wrong even with no noise, so that no row is ever beyond recovery."""
_STRAY = 0.05
"""The share of errors that give any value at all, and not a sound-alike."""
_RULED_OUT = 1e-12
_HEARD_AGAIN = 0.002
"""What is left of a denial once its value is heard again: people do change their minds."""


def posterior(domain: Domain, search: Search, condition: Condition) -> Floats:
    """Each row's probability. Only rows that were turned down have none."""
    chances = np.ones(domain.catalogue.size)
    for slot in search.slots:
        for likelihood in _likelihoods(domain, search, slot, condition):
            chances *= likelihood
            if (top := chances.max()) < 1e-100:
                chances /= top
    chances[list(search.rejected)] = 0
    chances /= chances.sum() or 1
    return chances


def likeliest(chances: Floats, n: int) -> Ints:
    """The `n` likeliest rows that have any chance, best first, and equals in table order."""
    least = np.partition(chances, -n)[-n] if n < len(chances) else 0
    above = np.flatnonzero(chances > least)
    above = above[np.argsort(-chances[above], kind="stable")]
    if not least:
        return above
    return np.concatenate([above, np.flatnonzero(chances == least)[: n - len(above)]])


def thin(weights: Floats, size: int) -> tuple[Ints, Floats]:
    """At most `size` places that stand for all, and the weight that each stands for.

    A place with at least 1/size stands for itself. The rest are sampled, one from each equal
    share of their weight, at offsets that are fixed but do not beat with a pattern in the table.
    """
    step = 1 / size
    heavy = np.flatnonzero(weights >= step)
    light = weights.copy()
    light[heavy] = 0
    light.cumsum(out=light)
    if not (count := round(light[-1] * size)):
        return heavy, weights[heavy]
    shares = np.arange(count)
    step = light[-1] / count
    sampled = light.searchsorted((shares + (0.5 + shares * 0.618034) % 1) * step)
    return np.concatenate([heavy, sampled]), np.concatenate([weights[heavy], np.full(count, step)])


@lru_cache(maxsize=128)
def cell_sizes(column: Column) -> NDArray[np.float32]:
    """How many values each row has."""
    return np.diff(column.row_starts).astype(np.float32)


def _likelihoods(
    domain: Domain, search: Search, slot: Slot, condition: Condition
) -> Iterator[Floats]:
    """For each thing learned about the slot, its chance if each row were the wanted one."""
    column, size = domain.catalogue.column(slot.name), domain.catalogue.size
    found = [each for each in search.evidence if each.slot == slot.name]
    if slot.status is Status.NO_PREFERENCE and not found and not column.simple:
        default = domain.settings.slots[slot.name].known
        known = condition.user.knowledge(domain.name, slot.name, default)
        # Nobody knows an empty cell. But "any" reads the same, so this is never strong evidence.
        yield np.where(cell_sizes(column) == 0, 1.0, max(1 - known, 0.1))

    for each in _standing(found, slot):
        value = each.value or ""
        if each.finding is Finding.HEARD:
            yield _hearing(domain, column, each, condition.noise)
            continue
        confirmed = each.finding is Finding.CONFIRMED
        likelihood = np.full(size, _RULED_OUT if confirmed else 1.0)
        ruled_out = _HEARD_AGAIN if value == slot.value else _RULED_OUT
        likelihood[column.rows(value)] = 1.0 if confirmed else ruled_out
        yield likelihood


def _standing(found: list[Evidence], slot: Slot) -> list[Evidence]:
    """The evidence about a slot that still counts."""
    for place in reversed(range(len(found))):
        if found[place].finding is Finding.WITHDRAWN:
            found = found[place + 1 :]
            break
    denials = sum(each.finding is Finding.DENIED for each in found)
    if denials > slot.failures:
        # A value was replaced without being asked about. That is a new wish, not a mishearing.
        return [
            each
            for each in found
            if each.finding is Finding.EXCLUDED
            or (each.value == slot.value and each.finding is not Finding.DENIED)
        ]
    if slot.status is Status.CONFIRMED:
        return [e for e in found if e.finding is not Finding.DENIED or e.value != slot.value]
    return found


def _hearing(domain: Domain, column: Column, heard: Evidence, noise: float) -> Floats:
    """The user says one of the row's values, and it is heard rightly or as a sound-alike."""
    value, size = heard.value or "", domain.catalogue.size
    # A match's score is a likeness, and most loose matches are right: halve the doubt.
    right = (1 - noise) * (1 - _SLIP) * (1 + heard.confidence) / 2
    meant = len(column.codes(value))
    stray = (_SLIP + (1 - right) * _STRAY) / max(len(column.values), 1)
    likelihood = np.full(size, stray * max(meant, 1))
    origins = {value: right}
    if meant == 1 and right < 1 - 2 * _SLIP:
        alike = sources(domain, heard.slot, value)
        origins |= {other: (1 - right) * chance for other, chance in alike.items()}
    for origin, chance in origins.items():
        rows = column.rows(origin)
        likelihood[rows] += chance if column.simple else chance / cell_sizes(column)[rows]
    return likelihood
