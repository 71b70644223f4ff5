"""The keys that the debugger and the replay share."""

from arctui.sessions.session import View
from arctui.sessions.time_travel import TimeTravel
from arctui.tui.workbench import Handler, Workbench


def time_travel_actions(screen: Workbench[View], session: TimeTravel[View]) -> dict[str, Handler]:
    return {
        "forward": screen.does(session.step, 1),
        "backward": screen.does(session.step, -1),
        "skip_forward": screen.does(session.next_touch, 1),
        "skip_backward": screen.does(session.next_touch, -1),
        "fault": screen.does(session.go_to_fault),
        "to_free": screen.does(session.go_to_free),
        "to_birth": screen.does(session.go_to_birth),
    }
