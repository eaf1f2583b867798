"""The state of each slot."""

from textual.content import Content

from iqa_tui.dialogue.state import Slot, Status
from iqa_tui.dialogue.turn import Turn
from iqa_tui.ui.panels.panel import Panel
from iqa_tui.ui.theme import MUTED, fit, line, spread

_LOOKS = {
    Status.EMPTY: ("·", "empty", MUTED),
    Status.FILLED: ("?", "filled", "$warning"),
    Status.CONFIRMED: ("✓", "confirmed", "$success"),
    Status.NO_PREFERENCE: ("*", "any", MUTED),
}


class SlotsPanel(Panel):
    TITLE = "Slots"
    HELP = (
        "What the system believes you asked for. A slot is empty (·), filled but unconfirmed (?), "
        "confirmed (✓) or of no preference (*). ◂ marks the one being asked for."
    )

    def rows(self, turn: Turn) -> int:
        return max(4, len(turn.search.slots) if turn.search else 0)

    def lines(self, turn: Turn, width: int) -> list[Content]:
        if turn.search is None:
            return self.remark("The values that you give appear here, slot by slot.", width)
        slots, rest = list(turn.search.slots), []
        asked = turn.question.asks if turn.question else None
        if len(slots) > (room := max(2, self.size.height)):
            telling = sorted(slots, key=lambda s: (s.value is None, s.name != asked))[: room - 1]
            rest = [line((f"and {len(slots) - len(telling)} more", MUTED))]
            slots = [slot for slot in slots if slot in telling]
        names = min(max(len(slot.name) for slot in slots), width // 3)
        return [_row(slot, names, width, slot.name == asked) for slot in slots] + rest


def _row(slot: Slot, names: int, width: int, asked: bool) -> Content:
    sign, status, style = _LOOKS[slot.status]
    value = line((slot.value, "bold")) if slot.value is not None else line()
    if slot.value is None and slot.excluded:
        value = line((f"not {', '.join(slot.excluded)}", "italic"))
    left = line(fit((slot.name, MUTED), names), (f" {sign} ", style), value)
    return spread(left, ("◂ asked", "$primary") if asked else (status, style), width)
