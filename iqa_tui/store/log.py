"""Sessions and their turns in the database."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct

from iqa_tui.dialogue.turn import Outcome, Setup, Turn
from iqa_tui.errors import IqaError
from iqa_tui.store.database import Database, StoreError

_TURN = msgspec.json.Decoder(Turn)


class StoredSession(Struct, frozen=True):
    id: str
    setup: Setup
    turns: tuple[Turn, ...]
    """Every turn that was ever shown, in order."""
    undone: frozenset[int]
    """The serials of the turns that were taken back."""

    @property
    def standing(self) -> list[Turn]:
        return [turn for turn in self.turns if turn.serial not in self.undone]


class Log(Database):
    def begin(self, setup: Setup, turns: Sequence[Turn]) -> None:
        first = turns[0]
        with self.writing() as connection:
            connection.execute(
                "INSERT INTO sessions (id, started, role, study, participant, setup, policy)"
                " VALUES (?, ?, ?, ?, ?, ?, ?)",
                (
                    *(first.session, turns[-1].at, setup.role, setup.study, setup.participant),
                    *(_encode(setup), setup.policy),
                ),
            )
            for turn in turns:
                self._insert(turn)

    def append(self, turn: Turn, after: Turn) -> None:
        """Add a turn that follows `after`. Any that stood between them become undone."""
        with self.writing():
            if turn.serial != after.serial + 1:
                self.undo(after)
            self._insert(turn)

    def undo(self, after: Turn) -> None:
        with self.writing() as connection:
            undone = connection.execute(
                "UPDATE turns SET undone = 1 WHERE session = ? AND serial > ? AND NOT undone",
                (after.session, after.serial),
            ).rowcount
            if undone:
                self.summarise(after.session)

    def summarise(self, session: str) -> None:
        """Work out a session's summary again, from the turns that stand."""
        with self.writing() as connection:
            connection.execute(
                "UPDATE sessions SET domain = NULL, outcome = NULL, reward = NULL, opening = NULL"
                " WHERE id = ?",
                (session,),
            )
            for turn in self.load(session).standing:
                self._note(turn)

    def find(self, prefix: str) -> str:
        """The id of the one session that starts with `prefix`."""
        prefix = prefix.lower()
        with self.reading():
            found = self.connection.execute(
                "SELECT id FROM sessions WHERE id >= ? AND id < ? LIMIT 2", (prefix, prefix + "~")
            ).fetchall()
        if not found or not prefix:
            raise IqaError(f"No session's id starts with {prefix!r}. See `iqa-tui sessions list`.")
        if len(found) > 1:
            raise IqaError(f"Several sessions' ids start with {prefix!r}. Give more of it.")
        return str(found[0][0])

    def load(self, prefix: str) -> StoredSession:
        name = self.find(prefix)
        with self.reading():
            query = self.connection.execute
            (setup,) = query("SELECT setup FROM sessions WHERE id = ?", (name,)).fetchone()
            rows = query(
                "SELECT serial, undone, record FROM turns WHERE session = ? ORDER BY serial",
                (name,),
            ).fetchall()
        try:
            return StoredSession(
                name,
                msgspec.json.decode(setup, type=Setup),
                tuple(_TURN.decode(record) for _, _, record in rows),
                frozenset(serial for serial, undone, _ in rows if undone),
            )
        except msgspec.DecodeError as error:
            raise StoreError(f"Session {name} in {self.path} is damaged: {error}") from error

    def delete(self, session: str) -> None:
        with self.writing() as connection:
            connection.execute("DELETE FROM sessions WHERE id = ?", (session,))
        self.scrub()

    def _insert(self, turn: Turn) -> None:
        self.connection.execute(
            "INSERT INTO turns (session, serial, record) VALUES (?, ?, ?)",
            (turn.session, turn.serial, _encode(turn)),
        )
        self._note(turn)

    def _note(self, turn: Turn) -> None:
        outcome = turn.outcome
        self.connection.execute(
            "UPDATE sessions SET policy = ?, turns = ?, domain = coalesce(?, domain),"
            " outcome = coalesce(?, outcome), reward = coalesce(?, reward),"
            " opening = coalesce(opening, ?) WHERE id = ?",
            (
                *(turn.policy, turn.number, turn.domain),
                *((outcome_name(outcome), outcome.reward.total) if outcome else (None, None)),
                (turn.utterance.said[:80] or None) if turn.utterance else None,
                turn.session,
            ),
        )


def outcome_name(outcome: Outcome) -> str:
    """`success` or `failure` where a task showed which, and otherwise how the search ended."""
    if outcome.success is None:
        return outcome.how
    return "success" if outcome.success else "failure"


def _encode(record: Setup | Turn) -> str:
    try:
        return msgspec.json.encode(record).decode()
    except TypeError as error:
        raise IqaError(f"The policy's decision cannot be logged as JSON: {error}") from error
