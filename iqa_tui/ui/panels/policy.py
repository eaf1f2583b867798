"""What the policy chose, and on what grounds."""

from textual.content import Content

from iqa_tui.dialogue.acts import ACTIONS
from iqa_tui.dialogue.turn import Turn
from iqa_tui.ui.panels.panel import Panel
from iqa_tui.ui.phrases import act_name, decision_name, number
from iqa_tui.ui.theme import FAINT, MUTED, bar, fit, line

NEAR_TIE = 0.5
"""Reward points. An action this close to the best is as good, for all that learning can tell."""


class PolicyPanel(Panel):
    TITLE = "Policy"
    HELP = (
        "The policy's value for each action, or the rule that fired. ▸ is the act taken, and ≈ "
        f"marks values within {NEAR_TIE} of the best. A rule for real catalogues can overrule the "
        "policy, and then says so."
    )

    hidden = False
    """The wizard has put the advice away."""

    def rows(self, turn: Turn) -> int:
        return len(ACTIONS) + 1

    def lines(self, turn: Turn, width: int) -> list[Content]:
        if self.hidden:
            return self.remark("The advice is hidden.", width)
        decision = turn.choice
        if turn.search is None and not decision.reason:
            return self.remark("Ask, confirm, do both, or present: the policy decides.", width)
        label = "catalogue rule: " if decision.overruled else ""
        if not decision.values:
            chosen = line((f"▸ {decision_name(decision)}", "bold $primary"))
            return [chosen, *self.remark(label + decision.reason, width)]

        values = decision.values
        best, worst = max(values.values()), min(values.values())
        close = [act for act, value in values.items() if best - value <= NEAR_TIE]
        gauge, rows = max(0, width - 26), []
        for act in ACTIONS:
            if act not in values:
                rows.append(line((f"  {act_name(act):<14}{'–':>7}", FAINT)))
                continue
            taken = act is decision.act
            style = "bold $primary" if taken else ""
            share = 1 - 0.9 * (best - values[act]) / max(best - worst, 10)
            rows.append(
                line(
                    fit((f"{'▸' if taken else ' '} {act_name(act)}", style), 16),
                    (f"{values[act]:7.1f}".replace("-", "−"), style),
                    (" ≈ " if len(close) > 1 and act in close else "   ", "bold $warning"),
                    bar(share, gauge, "$primary" if taken else MUTED),
                )
            )
        if decision.reason:
            return rows + self.remark(label + decision.reason, width)
        runner_up = sorted(values.values())[-2:][0]
        verdict = "near tie" if len(close) > 1 else f"ahead by {number(best - runner_up)}"
        if len(values) == 1:
            verdict = "the only act that applies"
        return rows + self.remark(f"{decision_name(decision)}: {verdict}", width)
