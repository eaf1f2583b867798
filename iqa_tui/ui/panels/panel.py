"""What the panels have in common."""

from typing import ClassVar

from textual.content import Content
from textual.widget import Widget

from iqa_tui.dialogue.turn import Turn
from iqa_tui.ui.theme import MUTED, line, stack


class Panel(Widget):
    """A titled box whose height does not depend on its width, so most turns need no layout."""

    DEFAULT_CSS = """
    Panel {
        text-wrap: nowrap;
        text-overflow: ellipsis;
        padding: 0 1;
        border: round $foreground 22%;
        border-title-color: $primary;
        border-title-style: bold;
    }
    """
    TITLE: ClassVar[str]
    HELP: ClassVar[str]

    def __init__(self) -> None:
        super().__init__()
        self.turn: Turn | None = None
        self.border_title = self.TITLE

    def rows(self, turn: Turn) -> int:
        """The lines that this panel wants for the turn, or 0 if it has nothing to show."""
        raise NotImplementedError

    def lines(self, turn: Turn, width: int) -> list[Content]:
        raise NotImplementedError

    def render(self) -> Content:
        return stack(self.lines(self.turn, self.size.width)) if self.turn else Content()

    def remark(self, text: str, width: int) -> list[Content]:
        """A muted sentence, wrapped."""
        return line((text, MUTED)).wrap(max(width, 8))
