"""What a misheard value turns into. The noise channel draws from this, and belief inverts it."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from iqa_tui.catalogue.domain import Domain

_LIKENESS_WEIGHTS = (4, 2, 1)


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
