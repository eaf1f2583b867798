"""The list under the dialogue: items to pick from, or example requests to try."""

from collections.abc import Sequence

from textual.content import Content
from textual.widgets import OptionList

from iqa_tui.dialogue.turn import Item
from iqa_tui.ui.theme import MUTED, line


def item_option(item: Item, place: int, places: int) -> Content:
    number = f"{place:>{len(str(places))}} "
    return line((number, "$primary"), (item.name, "bold"), (f"  {item.detail}", MUTED))


class Choices(OptionList, can_focus=False):
    """It never takes the focus, so that typing always reaches the input below."""

    DEFAULT_CSS = """
    Choices {
        height: auto;
        max-height: 45%;
        background: $background;
        border: none;
        border-top: solid $foreground 22%;
        border-title-color: $foreground 60%;
        padding: 0 1;
        text-wrap: nowrap;
        text-overflow: ellipsis;
        scrollbar-size-vertical: 1;
        & > .option-list--option-highlighted { background: $primary 30%; color: $foreground; }
    }
    Choices:nocolor > .option-list--option-highlighted { text-style: reverse; }
    """

    def __init__(self) -> None:
        super().__init__()
        self.display = False
        self._offered: Sequence[Content] = ()

    def offer(self, title: str, options: Sequence[Content]) -> None:
        if options != self._offered:
            self._offered = options
            self.set_options(options)
            self.border_title = line(title)
            self.display = bool(options)
        self.highlighted = None

    def offer_items(self, title: str, items: Sequence[Item]) -> None:
        self.offer(title, [item_option(each, n, len(items)) for n, each in enumerate(items, 1)])
