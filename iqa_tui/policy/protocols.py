"""The two kinds of policy. The turn loop knows only catalogue policies."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol, runtime_checkable

from msgspec import Struct

from iqa_tui.dialogue.acts import Act, Decision
from iqa_tui.dialogue.objective import Condition
from iqa_tui.dialogue.state import Counts as Counts
from iqa_tui.dialogue.state import Search

if TYPE_CHECKING:
    from iqa_tui.catalogue.domain import Domain
    from iqa_tui.catalogue.table import Rows


@runtime_checkable
class CountPolicy(Protocol):
    """Chooses among the four actions from counts alone, so it can be evaluated exactly."""

    def act(self, state: Counts) -> Act: ...


class View(Struct, frozen=True):
    """All that a catalogue policy sees. The user's goal is never part of it."""

    domain: Domain
    search: Search
    hits: Rows
    """The rows that meet every constraint and were not turned down, in table order."""
    turn: int
    condition: Condition
    memory: object = None
    """`Decision.memory` from this policy's last turn in this search."""


@runtime_checkable
class CataloguePolicy(Protocol):
    """Sees values and rows, and chooses the slot and the list as well as the act."""

    def decide(self, view: View) -> Decision: ...
