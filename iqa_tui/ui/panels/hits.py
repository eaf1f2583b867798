"""How many rows match, and how the count got there."""

from math import log1p

from textual.content import Content

from iqa_tui.dialogue.turn import Turn
from iqa_tui.ui.panels.panel import Panel
from iqa_tui.ui.theme import MUTED, bar, line


class HitsPanel(Panel):
    TITLE = "Hits"
    HELP = (
        "Catalogue rows that fit the slots, with the counts before. The gauge is on a log scale, "
        "from none to the whole catalogue."
    )

    def rows(self, turn: Turn) -> int:
        return 1

    def lines(self, turn: Turn, width: int) -> list[Content]:
        if not turn.trail:
            return [line(("No search yet.", MUTED))]
        *earlier, hits = turn.trail
        style = "$secondary" if hits else "$error"
        now = f"{hits:,}"
        gauge = min(14, width // 4)
        room = width - gauge - len(now) - 1
        before = [f"{count:,} → " for count in earlier[-12:]]
        while len("".join(before)) > room and len(before) > 1:
            before[:2] = ["… "]
        text = line(("".join(before), MUTED), (now, f"bold {style}"))
        share = log1p(hits) / log1p(max(turn.trail[0], 1))
        return [line(text, " " * (width - gauge - text.cell_length), bar(share, gauge, style))]
