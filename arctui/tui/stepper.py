"""The stepper."""

from arctui.tui.stepper_keys import Navigator


class Stepper(Navigator):
    HINTS = {
        "backward forward": "pass",
        "next": "next change",
        "select": "follow value",
        "previous_item next_item": "function",
        "search": "search",
        "next_tab": "tab",
    }
