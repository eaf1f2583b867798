"""What a benchmark reports."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    """One measurement, with its target if it has one."""

    what: str
    value: float
    unit: str
    at_most: float | None = None
    at_least: float | None = None

    def __str__(self) -> str:
        line = f"{self.what:<68} {self.value:>14,.2f} {self.unit:<10}"
        if self.at_most is not None:
            line += f" ≤ {self.at_most:,} {'met' if self.value <= self.at_most else 'MISSED'}"
        if self.at_least is not None:
            line += f" ≥ {self.at_least:,} {'met' if self.value >= self.at_least else 'MISSED'}"
        return line.rstrip()
