"""Sizes for the panes around a screen's main one."""

from textual.widget import Widget

from arctui.sessions.session import View
from arctui.sessions.sidebar import Sidebar
from arctui.sessions.views import PaneView
from arctui.tui.pane import Pane
from arctui.tui.workbench import Handler, Workbench

_FEW_LINES = 2


def sidebar_actions(screen: Workbench[View], sidebar: Sidebar) -> dict[str, Handler]:
    return {
        "lists": screen.does(sidebar.toggle),
        "widen": screen.does(sidebar.resize, 1),
        "narrow": screen.does(sidebar.resize, -1),
    }


def size_sidebar(side: Widget, width: int, main: Pane, stacked_by: str = "narrow") -> None:
    """Where the screen has the class `stacked_by`, and in a zoom, the style sheet decides."""
    if not width and side.has_focus_within:
        main.focus()
    side.display = width > 0
    side.styles.width = None if side.screen.has_class(stacked_by) or side.is_maximized else width


def present_details(pane: Pane, view: PaneView) -> None:
    """It has only two heights, since each change of height lays the whole screen out again."""
    pane.set_class(len(view.lines) <= _FEW_LINES and not view.prose, "short")
    pane.present(view)
