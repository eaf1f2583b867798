"""The likeliest rows, for a policy that keeps a probability for each."""

from textual.content import Content

from iqa_tui.dialogue.turn import Turn
from iqa_tui.ui.panels.panel import Panel
from iqa_tui.ui.phrases import number
from iqa_tui.ui.theme import MUTED, bar, line, spread

_LEADERS = 4


class BeliefPanel(Panel):
    TITLE = "Belief"
    HELP = (
        "Shown for a policy that tracks rows: the likeliest ones, and the reward that a question "
        "about each slot is expected to gain over presenting now."
    )

    hidden = False

    def rows(self, turn: Turn) -> int:
        return _LEADERS + 2 if turn.leaders and not self.hidden else 0

    def lines(self, turn: Turn, width: int) -> list[Content]:
        decision = turn.choice
        top = max((chance for _, chance in turn.leaders), default=0) or 1
        rows = [
            spread(name, line(bar(chance / top, 6, "$secondary"), f"{chance:7.1%}"), width)
            for name, chance in turn.leaders[:_LEADERS]
        ]
        gains = sorted((decision.gains or {}).items(), key=lambda each: -each[1])
        pieces = [
            line(
                (f"{slot} ", MUTED), (number(gain, signed=True), "$success" if gain > 0 else MUTED)
            )
            for slot, gain in gains
        ]
        if pieces:
            rows += line(("gain: ", MUTED), line("  ").join(pieces)).wrap(max(width, 8))
        return rows
