"""From a route to its screen. Each screen is imported when it is first opened, which keeps the first paint quick."""

from pathlib import Path
from typing import assert_never

from textual.screen import Screen

from arctui.sessions.routes import Route, ToCensus, ToDebugger, ToHome, ToProgramReview, ToReplay, ToReview, ToStepper


def screen_for(route: Route) -> Screen[None]:
    match route:
        case ToHome():
            from arctui.tui.home import Home

            return Home(Path(), route.options)
        case ToStepper():
            from arctui.tui.stepper import Stepper

            return Stepper(route.request, route.loaded, function=route.function, phase=route.phase, lead=route.lead)
        case ToDebugger():
            from arctui.tui.debugger import Debugger

            return Debugger(route.request, route.origin, route.execution)
        case ToReplay():
            from arctui.dual.runner import DualRequest
            from arctui.tui.replay import ReplayScreen

            return ReplayScreen(DualRequest(route.target))
        case ToReview() | ToProgramReview():
            from arctui.snapshots.runner import Corpus
            from arctui.tui.review import Review

            return Review(Corpus(route.target) if isinstance(route, ToReview) else Corpus.around(route.source))
        case ToCensus():
            from arctui.census.request import CensusRequest
            from arctui.tui.census import CensusScreen

            return CensusScreen(CensusRequest(route.target))
        case _:
            assert_never(route)
