"""The empty app with the one Textual widget that is named, filled as the stepper would fill it."""

import sys

from textual import widgets
from textual.app import App

NAMES = [f"function_{number}" for number in range(1_000)]


def data_table():
    table = widgets.DataTable()
    table.add_columns("function", "verdict")
    table.add_rows([(name, "clean") for name in NAMES])
    return table


# Textual imports a widget when it is first named, and that is part of its cost.
MAKERS = {
    "Footer": lambda: widgets.Footer(),
    "Tabs": lambda: widgets.Tabs("Changes", "Findings", "Value", "Contract", "Source", "Log"),
    "OptionList": lambda: widgets.OptionList(*NAMES),
    "DataTable": data_table,
}


class OneWidget(App):
    BINDINGS = tuple((key, "bell", f"action {key}") for key in "abcdefghi")

    def compose(self):
        yield widgets.Static("READY")
        yield MAKERS[sys.argv[1]]()


OneWidget().run()
