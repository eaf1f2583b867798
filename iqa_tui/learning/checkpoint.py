"""What a training recipe yields as it goes."""

from msgspec import Struct

from iqa_tui.policy.stored import PolicyFile


class Checkpoint(Struct, frozen=True):
    policy: PolicyFile
    fraction: float
