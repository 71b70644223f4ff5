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
