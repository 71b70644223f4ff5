"""The stepper on a program of several modules."""

from arctui.sessions.stepper_view import StepperTab
from tests.helpers import drive
from tests.tui.screens import stepper

MAIN = 'use "./lib" { size }\n@main () -> int = size(n: 1);'


async def test_an_imported_function_shows_and_opens_its_own_file(write):
    lib = write("lib.ori", "// the library\n\npub @size (n: int) -> int = n + 1;")
    async with drive(stepper(write("main.ori", MAIN), function="lib.size")) as ui:
        session = ui.screen.session
        assert session.location() == (lib, 3)
        await ui.press("end")
        assert session.location() == (lib, 3)
        await ui.press(*["t"] * list(StepperTab).index(StepperTab.SOURCE))
        assert "3▸pub @size" in ui.text


async def test_an_error_in_an_import_opens_there(write):
    lib = write("lib.ori", '\npub @size (n: int) -> int = "s";')
    async with drive(stepper(write("main.ori", MAIN), watch=True)) as ui:
        assert ui.screen.session.location() == (lib, 2)
