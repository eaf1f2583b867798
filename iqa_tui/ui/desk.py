"""The wizard's desk: one key an act, with the wording ready. A subclass says who the user is."""

from collections.abc import Iterable, Mapping, Sequence

from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import Input, Static

from iqa_tui.catalogue.domain import Domain
from iqa_tui.dialogue.acts import Act, Decision
from iqa_tui.dialogue.state import Search, Status
from iqa_tui.dialogue.tracking import assign
from iqa_tui.dialogue.turn import Turn
from iqa_tui.errors import IqaError
from iqa_tui.session.lookup import look_up
from iqa_tui.session.replying import items_of, unanswered, words_for
from iqa_tui.session.wizardry import choices
from iqa_tui.ui.base import QUIT
from iqa_tui.ui.choices import Choices
from iqa_tui.ui.composer import Field
from iqa_tui.ui.dialogs.rows import RowPicker
from iqa_tui.ui.phrases import act_name, decision_name
from iqa_tui.ui.stage import StageApp
from iqa_tui.ui.theme import MUTED, line, stack
from iqa_tui.ui.transcript import Remark, Transcript

_PREVIEW = 4
_EMPTY, _ANY = "(empty)", "(no preference)"
_ACT_KEYS = (
    ("a", Act.ASK, "ask", "Ask for the next slot; 1 to 9 ask for that slot"),
    ("c", Act.EXPLICIT_CONFIRM, "confirm", "Confirm a value"),
    ("i", Act.IMPLICIT_CONFIRM_ASK, "both", "Confirm a value in passing, and ask"),
    ("p", Act.PRESENT, "present", "Present the hits"),
    ("w", Act.WAIT, "wait", "Ask the user to wait; it stays your turn"),
    ("o", Act.OTHER, "other", "Say something that is none of the acts"),
    ("r", Act.RELAX, "relax", "With no hits, offer to drop a constraint"),
    ("x", Act.OUT_OF_SCOPE, "out of scope", "Say that no domain serves the request"),
    ("b", Act.BYE, "bye", "End the search with nothing"),
)


class DeskApp(StageApp):
    """Call `present_turns` when the dialogue changes, and implement the `send_` methods."""

    AUTO_FOCUS = None
    HELP = (
        "You are the system, and see only what was heard. A letter chooses an act and puts its "
        "wording in the line below; edit it if you like, and Enter sends it. Tab steps through the "
        "slots that the act could be about. For your own words press t, type, press Enter, and "
        "then the letter of the act that they perform."
    )
    BINDINGS = [
        *(
            Binding(key, f"prepare('{act}')", name, key in "acipw", tooltip=meaning)
            for key, act, name, meaning in _ACT_KEYS
        ),
        *(Binding(str(n), f"ask_slot({n})", show=False) for n in range(1, 10)),
        Binding("t", "type", "text", tooltip="Type your own words, and tag them afterwards"),
        Binding("space", "follow", "follow the advice", False, tooltip="Take the policy's act"),
        Binding(
            "tab",
            "next_choice",
            "next slot",
            False,
            priority=True,
            tooltip="Another slot for the act",
        ),
        Binding("escape", "leave_line", "back", False, tooltip="Leave the line, then discard it"),
        Binding("l,slash", "rows", "list", tooltip="Search the catalogue, and choose the rows"),
        Binding("s", "correct_slot", "correct a slot", False, tooltip="Set or empty a slot"),
        Binding("d", "correct_domain", "correct the domain", False, tooltip="Choose the domain"),
        Binding("v", "advice", "advice", False, tooltip="Show or hide the policy's advice"),
        QUIT,
    ]
    CSS = StageApp.CSS + "#intent { height: auto; max-height: 6; padding: 0 1; }"

    def __init__(self, domains: Mapping[str, Domain], *, advice: bool = True) -> None:
        super().__init__(Transcript(user="user", system="you"), len(domains))
        self.transcript.as_heard = self.transcript.recall_lists = True
        self.domains = domains
        self.advice = advice
        self.list_cap: int | None = None
        self.draft: Turn | None = None
        self.preview, self.intent, self.field = Choices(), Static(id="intent"), Field()
        self.board.hide_advice(not advice)
        self._options: list[Decision] = []
        self._ready_words = ""
        self._advised = False
        self._awaited: tuple[str, int] | None = None

    def send_reply(self, decision: Decision, text: str, advised: bool) -> None:
        raise NotImplementedError

    def send_slots(self, search: Search) -> None:
        raise NotImplementedError

    def send_domain(self, domain: str) -> None:
        raise NotImplementedError

    def idle_hint(self) -> str:
        """What to say under the dialogue when it is not the wizard's turn."""
        return "Waiting for the user."

    def below_dialogue(self) -> Iterable[Widget]:
        return (self.preview, self.intent, self.field)

    def present_turns(
        self, turns: Sequence[Turn], draft: Turn | None, notes: Sequence[Remark] = ()
    ) -> None:
        """Show the dialogue, and the draft that awaits a reply if there is one."""
        if (awaited := (draft.session, draft.number) if draft else None) != self._awaited:
            self._awaited, self._advised = awaited, False
        # Advice that was on the screen at any time in this turn has been seen.
        self._advised |= self.advice
        if draft != self.draft:
            self._options = []
            if self.field.value == self._ready_words:
                self._clear()
        self.draft = draft
        self.transcript.show(
            turns, [*(self.transcript.user_remarks(draft) if draft else ()), *notes]
        )
        if draft or turns:
            self.board.show(unanswered(draft) if draft else turns[-1])
        self._describe()

    @property
    def domain(self) -> Domain | None:
        return self.domains.get(self.draft.domain or "") if self.draft else None

    def action_prepare(self, name: str) -> None:
        if self.draft is None:
            return
        act = Act(name)
        if not (options := choices(self.domain, self.draft, act, self.list_cap)):
            cause = "press d to choose a domain" if self.domain is None else "it cannot apply now"
            self.tell(f"Cannot {act_name(act)}: {cause}.")
        else:
            self._prepare(options)

    def action_ask_slot(self, place: int) -> None:
        if self.domain and place <= len(self.domain.slots):
            self._prepare([Decision(Act.ASK, asks=self.domain.slots[place - 1])])

    def action_follow(self) -> None:
        if self.draft and self.advice:
            self._prepare([self.draft.decision])

    def action_next_choice(self) -> None:
        if len(self._options) > 1:
            self._options = [*self._options[1:], self._options[0]]
            self._offer_words()

    def action_type(self) -> None:
        if self.draft:
            self.field.focus()

    def action_leave_line(self) -> None:
        self._options = []
        if not self.field.has_focus or self.field.value == self._ready_words:
            self._clear()
        self.set_focus(None)
        self._describe()

    def action_advice(self) -> None:
        self.advice = not self.advice
        self._advised |= self.advice
        self.board.hide_advice(not self.advice)
        self._describe()

    def action_rows(self) -> None:
        def chosen(rows: tuple[int, ...] | None) -> None:
            if rows:
                self._prepare([Decision(Act.PRESENT, rows=rows)])

        if self.draft and self.domain:
            self.push_screen(RowPicker(self.domain, self.draft, self.list_cap), chosen)

    def action_correct_domain(self) -> None:
        def correct(name: str) -> None:
            with self.guarded():
                self.send_domain(name)

        if self.draft:
            options = [(name, each.settings.topic) for name, each in self.domains.items()]
            self.choose("The user is asking about", options, correct, self.draft.domain)

    def action_correct_slot(self) -> None:
        if self.draft and (search := self.draft.search):
            options = [(slot.name, slot.value or slot.status.value) for slot in search.slots]
            self.choose("Correct which slot?", options, lambda s: self._correct(search, s))

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if event.input is not self.field or self.draft is None or not event.value.strip():
            return
        if self._options:
            self._send()
        else:
            self.set_focus(None)  # The words are typed; the next letter tags and sends them.
            self._describe()

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.input is self.field:
            self._describe()

    def _correct(self, search: Search, slot: str) -> None:
        domain = self.domains[search.domain]
        catalogue, matcher = domain.catalogue, domain.matcher

        def values(typed: str) -> list[tuple[str, str]]:
            if not typed:
                common = catalogue.common(
                    slot, catalogue.hits(assign(search, slot, Status.EMPTY)), 12
                )
                return [(value, "") for value in (_EMPTY, _ANY, *common)]
            begun = [value for name, value in matcher.complete(typed, 40) if name == slot]
            return [(value, "") for value in dict.fromkeys(begun + matcher.nearest(slot, typed, 6))]

        def correct(value: str) -> None:
            status = {_EMPTY: Status.EMPTY, _ANY: Status.NO_PREFERENCE}.get(value, Status.FILLED)
            with self.guarded():
                self.send_slots(
                    assign(search, slot, status, value if status is Status.FILLED else None)
                )

        self.choose(f"The {domain.label(slot)} is", values, correct)

    def _prepare(self, options: list[Decision]) -> None:
        self._options = options
        own_words = self.field.value.strip() and self.field.value != self._ready_words
        if own_words and len(options) > 1:
            self._options = [self._likeliest(options)]
        if own_words:
            self._send()
        else:
            self._offer_words()
            self.field.focus()

    def _likeliest(self, options: list[Decision]) -> Decision:
        """The choice whose slot, or whose value to confirm, the wizard's own words mention."""
        words, domain = self.field.value.lower(), self.domain
        held = self.draft.search.wanted if self.draft and self.draft.search else {}

        def mentions(option: Decision) -> int:
            asked = domain.settings.slots[option.asks].words if domain and option.asks else ()
            value = held.get(option.confirms or "")
            return any(each.lower() in words for each in asked) + bool(
                value and value.lower() in words
            )

        return max(options, key=mentions)

    def _offer_words(self) -> None:
        decision, draft = self._options[0], self.draft
        assert draft is not None
        words = (
            draft.text if decision == draft.decision else words_for(self.domain, draft, decision)
        )
        self.field.fill(words)
        self._ready_words = self.field.value
        self._describe()

    def _send(self) -> None:
        decision, text = self._options[0], self.field.value
        self._clear()
        with self.guarded():
            try:
                self.send_reply(decision, text, self._advised)
            except IqaError:
                self.field.fill(text)  # Nothing was sent, so keep the words.
                raise
        self._describe()

    def _clear(self) -> None:
        self._options, self._ready_words = [], ""
        self.field.clear()
        if len(self.screen_stack) == 1:
            self.set_focus(None)

    def _describe(self) -> None:
        draft, domain = self.draft, self.domain
        if draft is None:
            intent = line((self.idle_hint(), MUTED))
        elif self._options:
            more = " · Tab: other slot" * (len(self._options) > 1)
            name = (decision_name(self._options[0]), "bold $primary")
            intent = line(name, (f" · Enter sends{more}", MUTED))
        elif self.field.value and not self.field.has_focus:
            intent = line(("Tag it: ", "bold $warning"), "a c i p w o", (" · t edits", MUTED))
        elif self.advice:
            intent = line(("Space: ", MUTED), (decision_name(draft.decision), "$accent"))
        else:
            intent = line(("Your turn: choose an act.", MUTED))
        if line(self.field.value).cell_length >= self.field.size.width > 0:
            intent = stack([intent, line(self.field.value)])  # The input shows one line of it.
        self.intent.update(intent)

        if not (draft and domain):
            self.preview.offer("", [])
        elif self._options and (rows := self._options[0].rows):
            self.preview.offer_items("The user will see", items_of(domain, rows))
        else:
            items, found = look_up(domain, draft, "", _PREVIEW)
            self.preview.offer_items(f"{len(items)} of {found:,} hits", items)
