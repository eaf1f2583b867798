"""Dealing a card that describes an item to find."""

from __future__ import annotations

from collections.abc import Collection
from random import Random
from typing import TYPE_CHECKING

from iqa_tui.dialogue.turn import Task
from iqa_tui.session.replying import items_of

if TYPE_CHECKING:
    from iqa_tui.catalogue.domain import Domain

_MOST_ANSWERS = 12
"""A card gets more clues until this few rows fit it, so that luck seldom solves it."""


def deal(domain: Domain, rng: Random, hidden: Collection[str] = ()) -> Task:
    """A task about a random row. Any row that fits every clue on the card is a success."""
    catalogue, slots = domain.catalogue, domain.settings.slots
    row = rng.randrange(catalogue.size)
    facts = {
        slot: rng.choice(cell)
        for slot in domain.slots
        if slot not in hidden and (cell := catalogue.cell(row, slot))
    }
    # The name alone would end the search in one turn, so it is the clue of last resort.
    clues = {
        slot: value
        for slot, value in facts.items()
        if slot != domain.settings.name_slot and rng.random() < slots[slot].known
    }
    for slot in sorted(facts, key=lambda each: each == domain.settings.name_slot):
        if not clues or len(catalogue.select(clues)) > _MOST_ANSWERS:
            clues[slot] = facts[slot]
    clues = {slot: clues[slot] for slot in domain.slots if slot in clues}
    rows = tuple(catalogue.select(clues).tolist())
    return Task(domain.name, card(domain, clues), clues, rows, items_of(domain, [row])[0])


def card(domain: Domain, clues: dict[str, str]) -> str:
    """Labels and values, not a sentence that the user could read back."""
    facts = " · ".join(f"{domain.label(slot)}: {value}" for slot, value in clues.items())
    return f"Find one {domain.settings.item} with {facts}"
