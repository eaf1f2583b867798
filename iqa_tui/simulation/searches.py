"""Dialogues with the simulated user on a real catalogue, as acts.

Moves go through `track` and wishes through the adapter, as in live play. Neither depends on the
goal or on which count policy is playing, so each state is worked out once and then looked up.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from msgspec.structs import replace

from iqa_tui.dialogue.acts import Act, Decision, Move
from iqa_tui.dialogue.dynamics import UserModel
from iqa_tui.dialogue.objective import Condition
from iqa_tui.dialogue.state import Counts, Search
from iqa_tui.dialogue.tracking import track
from iqa_tui.policy.checking import decide
from iqa_tui.policy.consulting import consult
from iqa_tui.policy.lifting import MAX_LIST, Lifted, Options, presenting
from iqa_tui.policy.protocols import CataloguePolicy, CountPolicy, View
from iqa_tui.policy.threshold import HAND_CODED
from iqa_tui.simulation.outcomes import Outcomes
from iqa_tui.simulation.runs import check_run
from iqa_tui.simulation.seeker import LUCK_A_TURN, Goal, Seeker

if TYPE_CHECKING:
    from iqa_tui.catalogue.domain import Domain

ABSENT = MAX_LIST + 1
"""The place of a goal that is not on the list."""

_BLOCK = 500
_MAX_STATES = 300_000
_GREETING = Decision(Act.GREET)

Ending = tuple[int, int, int]
"""The turns taken, the length of the list, and the goal's place in it, from 1."""


class Draw(NamedTuple):
    """Which dialogues to run. Those of another `stream` share nothing with a test's."""

    dialogues: int
    seed: int
    stream: int = 0


class Luck(dict[int, list[list[float]]]):
    """A block's uniform numbers by [turn][dialogue], drawn when a turn is first reached."""

    def __init__(self, key: tuple[int, ...], size: int) -> None:
        self.key, self.size = key, size

    def __missing__(self, turn: int) -> list[list[float]]:
        self[turn] = self.draw(turn, LUCK_A_TURN)
        return self[turn]

    def draw(self, turn: int, width: int) -> list[list[float]]:
        rng = np.random.default_rng([turn, *self.key])
        numbers: list[list[float]] = rng.random((self.size, width)).tolist()
        return numbers


class State:
    """A search as a count policy meets it, with where each wish has been found to lead."""

    __slots__ = ("counts", "options", "search", "steps")

    def __init__(self, search: Search, options: Options) -> None:
        self.search = search
        self.options = options
        self.counts: dict[int, Counts] = {}
        self.steps: dict[tuple[Act, bool], Step] = {}


class Step:
    """A decision in a state, with where each move has been found to lead."""

    __slots__ = ("decision", "prompt", "search", "states")

    def __init__(self, search: Search, decision: Decision, seeker: Seeker) -> None:
        self.search = search
        self.decision = decision
        self.prompt = None if decision.act is Act.PRESENT else seeker.prompt(search, decision)
        self.states: dict[Move, State] = {}

    def ending(self, turn: int, goal: Goal) -> Ending:
        rows = self.decision.rows
        return turn, len(rows), rows.index(goal.row) + 1 if goal.row in rows else ABSENT


class Played(NamedTuple):
    endings: list[Ending]
    overruled: Counter[str]
    """How many decisions each rule of the adapter changed."""

    def outcomes(self, condition: Condition, list_cap: int | None = None) -> Outcomes:
        """The true-success rewards. The first list ends a search, so a cap can be laid on after."""
        turns, items, places = np.array(self.endings).T
        items = items.clip(max=list_cap or MAX_LIST)
        success = (places <= items).astype(float)
        reward = condition.total(condition.completion(0, 0) * success, turns, items)
        return Outcomes(reward, turns, items, success)


class World:
    """One catalogue and one kind of user, with the adapter's rules on or off."""

    def __init__(self, domain: Domain, user: UserModel, rules: bool) -> None:
        self.domain = domain
        self.seeker = Seeker(domain, user)
        self._adapter = Lifted(HAND_CODED["hand_ss"], rules, None)  # Its policy is never asked.
        self._forget()

    def dialogues(self, draw: Draw) -> Iterator[tuple[Goal, Luck, int]]:
        """Each dialogue's goal, and where to find its luck. They depend on `draw` alone."""
        check_run(draw.dialogues, draw.seed)
        for block, start in enumerate(range(0, draw.dialogues, _BLOCK)):
            if len(self._states) > _MAX_STATES:
                self._forget()
            luck = Luck(
                (block + 1, draw.stream + 1, draw.seed), min(_BLOCK, draw.dialogues - start)
            )
            for place, numbers in enumerate(luck.draw(0, len(self.domain.slots) + 1)):
                yield self.seeker.goal(numbers), luck, place

    def follow(self, step: Step, move: Move, condition: Condition) -> State:
        # Count policies never see the evidence, and without it far more searches are the same.
        search = replace(track(step.search, step.decision, move), evidence=())
        if (state := self._states.get(search)) is None:
            options = self._adapter.options(self._view(search, 2, condition))
            state = self._states[search] = State(search, options)
        step.states[move] = state
        return state

    def counts(self, state: State, turn: int) -> Counts:
        state.counts[turn] = counts = replace(state.options.counts, turn=turn)
        return counts

    def step(self, state: State, wish: Act, turn: int, condition: Condition) -> Step:
        key = wish, turn >= condition.turn_cap
        if (step := state.steps.get(key)) is None:
            view = self._view(state.search, turn, condition)
            decision = self._adapter.carry_out(view, state.options, wish)
            step = state.steps[key] = Step(state.search, decision, self.seeker)
        return step

    def play_counts(self, policy: CountPolicy, condition: Condition, draw: Draw) -> Played:
        """Ask the policy at every turn, so it may keep memory or draw lots."""
        endings, overruled = list[Ending](), Counter[str]()
        answer, noise = self.seeker.answer, condition.noise
        for goal, luck, place in self.dialogues(draw):
            step, turn = self.greeting, 1
            while prompt := step.prompt:
                move = answer(goal, prompt, luck[turn][place], noise)
                state = step.states.get(move) or self.follow(step, move, condition)
                turn += 1
                wish = consult(policy, state.counts.get(turn) or self.counts(state, turn))
                step = self.step(state, wish, turn, condition)
                if rule := step.decision.overruled:
                    overruled[rule] += 1
            endings.append(step.ending(turn, goal))
        return Played(endings, overruled)

    def play(
        self,
        name: str,
        policy: CataloguePolicy,
        condition: Condition,
        draw: Draw,
        tick: Callable[[float], None] | None = None,
    ) -> Played:
        """The same dialogues for a catalogue policy, which gets the whole view at every turn."""
        endings, overruled = list[Ending](), Counter[str]()
        for goal, luck, place in self.dialogues(draw):
            step, turn = self.greeting, 1
            while prompt := step.prompt:
                move = self.seeker.answer(goal, prompt, luck[turn][place], condition.noise)
                search, turn = track(step.search, step.decision, move), turn + 1
                view = self._view(search, turn, condition, step.decision.memory)
                decision = decide(name, policy, view, None)
                if turn >= condition.turn_cap and decision.act is not Act.PRESENT:
                    decision = replace(presenting(view), overruled="turn_cap")
                if decision.overruled:
                    overruled[decision.overruled] += 1
                step = Step(search, decision, self.seeker)
            endings.append(step.ending(turn, goal))
            if tick:
                tick(len(endings) / draw.dialogues)
        return Played(endings, overruled)

    def _view(self, search: Search, turn: int, condition: Condition, memory: object = None) -> View:
        return View(
            self.domain, search, self.domain.catalogue.hits(search), turn, condition, memory
        )

    def _forget(self) -> None:
        self._states: dict[Search, State] = {}
        start = Search.start(self.domain.name, self.domain.slots)
        self.greeting = Step(start, _GREETING, self.seeker)


@lru_cache(maxsize=2)
def world_of(domain: Domain, user: UserModel, rules: bool = True) -> World:
    return World(domain, user, rules)
