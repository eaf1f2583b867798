"""The line that shows a wizard who is waiting."""

import time

from textual.content import Content
from textual.widget import Widget

from iqa_tui.study.protocol import LONG_WAIT_SECONDS, Caller, Desk
from iqa_tui.ui.theme import FAINT, MUTED, line, spread


class QueueLine(Widget):
    DEFAULT_CSS = "QueueLine { height: 1; padding: 0 1; background: $panel; text-wrap: nowrap; }"

    desk: Desk | None = None

    def on_mount(self) -> None:
        self.set_interval(1, self.refresh)

    def show(self, desk: Desk) -> None:
        self.desk = desk
        self.refresh()

    def render(self) -> Content:
        if (desk := self.desk) is None:
            return line(("Connecting…", MUTED))
        queue = [each for each in desk.callers if each.since and not each.wizard]
        names = line((" · ", FAINT)).join(line(each.participant, " ", wait(each)) for each in queue)
        left = line((f"{len(queue)} waiting  ", "bold $warning"), names)
        return spread(
            left if queue else ("Nobody is queueing", MUTED),
            (f"{len(desk.callers)} in a task · on duty: {', '.join(desk.wizards)}", MUTED),
            self.size.width,
        )


def wait(caller: Caller) -> Content:
    """How long they have waited, in red once their page has apologised for it."""
    seconds = max(0, int(time.time() - (caller.since or time.time())))
    style = "bold $error" if seconds >= LONG_WAIT_SECONDS else ""
    return line((f"{seconds // 60}:{seconds % 60:02}", style))
