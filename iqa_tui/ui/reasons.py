"""Explanations in words, for the screen's dialogs and for `--plain`."""

from collections.abc import Sequence

from iqa_tui.dialogue.acts import Act
from iqa_tui.dialogue.turn import Turn
from iqa_tui.policy.explain import CAVEAT, Explanation, Flip, Option, Outcome
from iqa_tui.session.opinions import Opinion, explanation, opinions
from iqa_tui.session.seats import Seat
from iqa_tui.text import counted, listed
from iqa_tui.ui.phrases import act_name, decision_name, number

NO_FLIP = "No noise or penalty in the range tried would change the best act."


def situation(turn: Turn) -> str:
    state, choice = turn.counts, turn.choice
    assert state is not None
    cause = "by a catalogue rule: " if choice.overruled else ""
    reason = f" ({cause}{choice.reason})" if choice.reason else ""
    return (
        f"At turn {state.turn}, with {counted(turn.hits or 0, 'hit')}, "
        f"{counted(state.filled, 'slot')} unconfirmed and {state.empty} left to ask, "
        f"{turn.policy} chose {decision_name(choice)}{reason}."
    )


def verdict(option: Option, best: Act) -> str:
    own = "" if option.estimate is None else f"; the policy expects {number(option.estimate)}"
    return ("the best" if option.act is best else f"{option.regret:.2f} behind") + own


def prospect(outcome: Outcome) -> str:
    return f"the user {outcome.label}, about {counted(round(outcome.hits), 'hit')}"


def flips(found: Explanation) -> list[str]:
    return [_flip(each) for each in found.flips] or [NO_FLIP]


def agreement(views: Sequence[Opinion], act: Act) -> list[str]:
    """Which policies would take which act, those that agree with `act` first."""
    by_act: dict[Act, list[str]] = {act: []}
    for each in views:
        by_act.setdefault(each.decision.act, []).append(each.policy)
    lines = []
    for taken, names in by_act.items():
        # The sixteen rl_<condition> names would drown the rest.
        short = [name for name in names if name.count("_") < 4]
        if many := len(names) - len(short):
            short.append(f"{many} of the 16 rl_* policies")
        verb = "agree" if taken is act else f"would {act_name(taken)}"
        lines.append(f"{verb}: {listed(short) or 'none'}")
    return lines


def why_lines(seat: Seat, turn: Turn) -> list[str]:
    found = explanation(turn)
    lines = [situation(turn)]
    for option in found.options:
        lines.append(
            f"{act_name(option.act)}: {number(option.value)}, {verdict(option, found.best)}"
        )
        lines += [
            f"  {each.chance:.0%}: {prospect(each)}, worth {number(each.value)}"
            for each in option.outcomes
        ]
    return [f"  {each}" for each in (*lines, *flips(found), CAVEAT)]


def others_lines(seat: Seat, turn: Turn) -> list[str]:
    return [
        f"  {each.policy}: {decision_name(each.decision)}"
        + ("" if each.regret is None else f", regret {each.regret:.2f}")
        for each in opinions(seat, turn)
    ]


def _flip(flip: Flip) -> str:
    form = ".0%" if flip.term == "noise" else ".3g"
    return (
        f"With {flip.term.replace('_', ' ')} {'above' if flip.at > flip.now else 'below'} "
        f"{flip.at:{form}} (now {flip.now:{form}}), {act_name(flip.act)} is best."
    )
