"""The replay of a file of tests."""

from tests import suites
from tests.helpers import drive
from tests.tui.screens import replay


async def test_the_tests_that_differ_come_first_and_f_reaches_each(toolchain):
    tests = [(f"fine_{number}", suites.PASSES) for number in range(30)]
    wordy = suites.Body("()", {}, {"fails": "a long message " * 150})
    tests += [("wordy", wordy), ("brief", suites.Body("()", {}, {"fails": "no"}))]
    toolchain.script(**suites.script_of(tests))
    toolchain.source.write_text(suites.source_of(tests))
    async with drive(replay(toolchain.source)) as ui:
        await ui.until(lambda: ui.screen.session.replay)
        assert "mismatch       wordy" in ui.text
        for name in ("wordy", "brief", "wordy"):
            await ui.press("f")
            assert ui.screen.extra.link.name == name
            assert f"mismatch       {name}" in ui.text
        path, line = ui.screen.session.location()
        assert path.read_text().splitlines()[line - 1].startswith("@wordy")
        await ui.press("enter")


async def test_the_outputs_are_those_of_the_test_that_differs(toolchain):
    def prints(interpreted, compiled):
        return suites.Body("()", {"stdout": f"same\n{interpreted}\n"}, {"stdout": f"same\n{compiled}\n"})

    tests = [("fine", suites.PRINTS), ("first", prints("one", "uno")), ("second", prints("two", "dos"))]
    toolchain.script(**suites.script_of(tests))
    toolchain.source.write_text(suites.source_of(tests))
    async with drive(replay(toolchain.source)) as ui:
        await ui.until(lambda: ui.screen.session.replay)
        panes = ui.screen.interpreter, ui.screen.compiled
        assert [pane.current.text for pane in panes] == ["≠ one", "≠ uno"]
        await ui.press("f", "f")
        assert [pane.current.text for pane in panes] == ["≠ two", "≠ dos"]
        assert "compiled second" in ui.text
