import shlex

from arctui.engines.protocol import Options
from arctui.targets.request import Request
from arctui.targets.target import Target
from arctui.tui.stepper import Stepper
from tests.helpers import arc, drive
from tests.samples import PARCELS, TOUR


def texts(pane):
    return [entry.text for entry in pane.lines]


async def test_a_run_shows_the_users_source_and_names(write):
    target = Target(write("parcels.ori", PARCELS), Options(plant="drop-retain"))
    async with drive(lambda: Stepper(Request(target), function="main"), (120, 35)) as ui:
        await ui.press("x")
        screen = ui.screen
        assert "print(msg: parcel.label)" in screen.source.current.text
        assert any("Parcel(label: #1, status: Held(why: #0))" in text for text in texts(screen.variables))
        assert any(text.endswith("weight 50") for text in texts(screen.variables))
        row = screen.session.row + 1
        assert texts(screen.stack) == [f"@main row {row}, line 15"]
        assert f"{row}▶" in screen.code.current.text
        assert f"stopped @main row {row}" in ui.text


async def test_panes_with_little_to_show_leave_their_room_to_the_code(write):
    target = Target(write("a.arc", arc("%0: int = 1; Return %0", returns="int", name="main")), Options())
    async with drive(lambda: Stepper(Request(target)), (120, 35)) as ui:
        await ui.press("x")
        screen = ui.screen
        assert not screen.source.display
        assert [pane.size.height for pane in (screen.stack, screen.heap, screen.extra)] == [1, 1, 1]


async def test_the_command_repeats_a_forced_unwind(cli):
    async with drive(lambda: Stepper(Request(Target(TOUR, Options())), function="main")) as ui:
        await ui.press("x", "!")
        _, *arguments = shlex.split(ui.screen.session.command())
    assert cli(*arguments, "--json").json["outcome"] == "panicked"
