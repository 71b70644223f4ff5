"""The screens that one session can lead to. Only the router knows how each is made."""

from typing import TYPE_CHECKING

from msgspec import Struct

from arctui.captures.comparison import Comparison
from arctui.captures.model import Origin
from arctui.engines.protocol import Options
from arctui.targets.request import Request
from arctui.targets.target import Target

if TYPE_CHECKING:
    from arctui.blame.execution import Execution, RunRequest


class ToHome(Struct, frozen=True):
    options: Options


class Lead(Struct, frozen=True):
    """What a run found at the checkpoint that it blames."""

    row: int | None = None
    """With none, the checker's fault is gone to."""
    text: str = ""


class ToStepper(Struct, frozen=True):
    request: Request
    loaded: Comparison | None = None
    function: str | None = None
    phase: str | None = None
    lead: Lead | None = None


class ToDebugger(Struct, frozen=True):
    request: "RunRequest"
    origin: Origin
    execution: "Execution"


class ToReplay(Struct, frozen=True):
    target: Target


class ToReview(Struct, frozen=True):
    target: Target


class ToProgramReview(Struct, frozen=True):
    """The review of one source's snapshots, in whichever corpus holds it."""

    source: Target


class ToCensus(Struct, frozen=True):
    target: Target


Route = ToHome | ToStepper | ToDebugger | ToReplay | ToReview | ToProgramReview | ToCensus
