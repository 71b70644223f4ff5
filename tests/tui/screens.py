"""Each of these makes what `drive` takes."""

from arctui.dual.runner import DualRequest
from arctui.engines.protocol import Options
from arctui.snapshots.runner import Corpus
from arctui.targets.request import Request
from arctui.targets.target import Target
from arctui.tui.replay import ReplayScreen
from arctui.tui.review import Review
from arctui.tui.stepper import Stepper


def stepper(path, other=None, plant=None, **settings):
    older = Target(other, Options()) if other else None
    return lambda: Stepper(Request(Target(path, Options(plant=plant)), older), **settings)


def review(folder, **options):
    return lambda: Review(Corpus(Target(folder, Options(**options))))


def replay(path, **options):
    return lambda: ReplayScreen(DualRequest(Target(path, Options(**options))))
