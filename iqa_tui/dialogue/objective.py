"""The policy paper's objective (its equations 4 and 5), and the conditions that set its terms."""

import math
from itertools import product
from typing import Any, Literal, TypeVar

from msgspec import Struct

from iqa_tui.errors import IqaError, unknown

Count = TypeVar("Count", bound=Any)
"""A number, or an array of them: the same formulas serve one dialogue and a batch."""


class Reward(Struct, frozen=True):
    completion: float
    turn_penalty: float
    item_penalty: float
    total: float


class Condition(Struct, frozen=True):
    """One setting of the dialogue problem."""

    name: str
    database: Literal["monotonic", "random"] = "monotonic"
    noise: float = 0.2
    """The chance that a slot value is misheard: 1 − Pf."""
    turn_penalty: float = 1.0
    item_penalty: float = 1.0
    p_confirmed: float = 1.0
    slots: int = 4
    turn_cap: int = 50

    def __post_init__(self) -> None:
        for label, chance in (("noise", self.noise), ("p_confirmed", self.p_confirmed)):
            if not 0 <= chance <= 1:
                raise IqaError(f"{label} is a probability, so it must be in 0..1, not {chance}.")
        for label, cost in (("turn", self.turn_penalty), ("item", self.item_penalty)):
            if not (math.isfinite(cost) and cost >= 0):
                raise IqaError(f"The {label} penalty must be a number from 0 up, not {cost}.")

    @property
    def p_filled(self) -> float:
        return 1 - self.noise

    def completion(self, filled: Count, confirmed: Count) -> Any:
        """The percentage chance that the list holds the goal; `filled` counts unconfirmed slots."""
        return 100 * self.p_confirmed**confirmed * self.p_filled**filled

    def turn_cost(self, turns: Count) -> Any:
        return self.turn_penalty * turns

    def item_cost(self, items: Count) -> Any:
        return self.item_penalty * items

    def reward(self, completion: float, turns: int, items: int) -> Reward:
        """The objective term by term. `completion` is expected, or 100 or 0 where it was seen."""
        # Rounding keeps 64.00000000000001 out of logs and JSON.
        gain, for_turns, for_items = (
            round(float(term), 9)
            for term in (completion, self.turn_cost(turns), self.item_cost(items))
        )
        return Reward(gain, for_turns, for_items, round(gain - for_turns - for_items, 9))


_DATABASES: tuple[Literal["monotonic", "random"], ...] = ("monotonic", "random")
_NOISE = {"lownoise": 0.2, "hinoise": 0.5}
_ITEM = {"lowhit": 1.0, "hihit": 10.0}
_TURN = {"lowturn": 1.0, "hiturn": 10.0}

CONDITIONS = {
    (name := f"{db}_{noise}_{hit}_{turn}"): Condition(
        name, db, _NOISE[noise], _TURN[turn], _ITEM[hit]
    )
    for db, noise, hit, turn in product(_DATABASES, _NOISE, _ITEM, _TURN)
}
"""The paper's sixteen."""

DEFAULT_CONDITION = CONDITIONS["monotonic_lownoise_lowhit_lowturn"]


def find_condition(name: str) -> Condition:
    if name not in CONDITIONS:
        raise unknown("condition", name, CONDITIONS)
    return CONDITIONS[name]
