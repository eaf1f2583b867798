"""What a misheard value turns into. The noise channel draws from this, and belief inverts it."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from iqa_tui.catalogue.domain import Domain

_LIKENESS_WEIGHTS = (4, 2, 1)
_SOURCES = 12
_FLATNESS = 1.5
_DECAY = 2


def confusions(domain: Domain, slot: str, value: str) -> dict[str, float]:
    """The chance of each other value being heard, given that `value` is misheard."""
    others = domain.matcher.sound_alikes(slot, value, len(_LIKENESS_WEIGHTS))
    total = sum(_LIKENESS_WEIGHTS[: len(others)])
    return {other: weight / total for other, weight in zip(others, _LIKENESS_WEIGHTS, strict=False)}


def mishear(domain: Domain, slot: str, value: str, luck: float) -> str | None:
    """The confusion that a uniform number picks, or None if the slot has no other value."""
    other = None
    for other, chance in confusions(domain, slot, value).items():
        if (luck := luck - chance) < 0:
            return other
    return other


def sources(domain: Domain, slot: str, heard: str) -> dict[str, float]:
    """For each value that may lie behind `heard`, the chance that a mishearing of it gives that.

    Ranking every value's sound-alikes would take seconds, so this leans on likeness being mutual.
    """
    others = domain.matcher.sound_alikes(slot, heard, _SOURCES)
    chances = [1 / (place + _FLATNESS) ** _DECAY for place in range(len(others))]
    total = sum(chances)
    return {other: chance / total for other, chance in zip(others, chances, strict=True)}
