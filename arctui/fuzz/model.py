"""What a fuzzing run keeps.

Programs are dealt in turn to lanes. A lane is steered only by its own results, and a shard is a set of whole lanes.
So neither the number of cores, nor sharding, nor an interruption changes any program.
"""

from msgspec import Struct

from arctui.census.buckets import BucketFamily, family_of

LANES = 24
"""It divides evenly among 2, 3, 4, 6, 8 and 12 shards."""


class Setting(Struct, frozen=True):
    """All that decides the programs and their results. A run goes on only under the same."""

    seed: int
    generator: str
    engine: str
    binary: str
    """A digest, since a rebuilt compiler is another one, and a copy on another machine is the same."""
    options: list[str]
    left_out: list[str]
    """The features that the compiler does not take."""
    towards: list[str]
    """The constructs that the user's corpus does not reach."""


class Result(Struct, omit_defaults=True):
    """What the census made of one program."""

    number: int
    bucket: str
    size: int
    """In characters."""
    signature: str = ""
    """Empty unless it failed."""
    cause: str = ""
    """The part of the signature that one bug's many symptoms share."""
    phase: str | None = None
    """The pass to blame. Empty if one was looked for in vain."""
    why: str = ""
    """For one that could not be judged."""
    aim: str = ""
    """The construct that it was steered towards."""
    reached: list[str] = []
    """The constructs that it was the first of its lane to reach."""

    @property
    def family(self) -> BucketFamily | None:
        return family_of(self.bucket)


class Lane(Struct):
    setting: Setting
    results: list[Result] = []
    """Of its first programs, in order."""


def number_of(lane: int, turn: int) -> int:
    """Programs count from 1, and lanes and turns from 0."""
    return turn * LANES + lane + 1


def lane_of(number: int) -> int:
    return (number - 1) % LANES


def lanes_of(shard: tuple[int, int] | None) -> range:
    number, count = shard or (1, 1)
    return range(number - 1, LANES, count)
