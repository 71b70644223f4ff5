import re

from arctui.dual.runner import DualRequest
from arctui.engines.protocol import Options
from arctui.targets.target import Target
from arctui.tui.replay import ReplayScreen
from tests.helpers import drive
from tests.standins import FEBRUARY, SOURCE
from tests.tui.screens import replay


async def test_panes_and_keys_follow_what_there_is(february):
    async with drive(replay(FEBRUARY / "overflow-same-output.ori"), size=(120, 35)) as ui:
        screen = ui.screen
        assert [pane.display for pane in (screen.arc, screen.heap, screen.llvm)] == [False, False, True]
        assert not any(word in ui.text for word in ("heap is empty", "Audit", "Life", " play "))
        assert "@_ori_main" in screen.llvm.current.text
        await ui.press("right_square_bracket")
        assert "@_ori_main" not in screen.llvm.current.text
        await ui.press("f")
        assert "@_ori_main" in screen.llvm.current.text
        while "made in" not in screen.extra.current.text:
            await ui.press("down")
        await ui.press("enter")
        assert "@ori_list_alloc_data(" in screen.llvm.current.text
        await ui.press("space")
        assert "nothing traced any" in ui.text


async def test_the_fault_key_reaches_the_test_that_differs(toolchain):
    toolchain.source.write_text("@one tests _ () -> void = ();\n@two tests _ () -> void = ();")
    toolchain.script(suite=[{}, {"llvm": {"fails": "no"}}])
    async with drive(replay(toolchain.source)) as ui:
        await ui.press("f")
        assert ui.screen.extra.link.name == "two"


async def test_the_editor_opens_where_the_error_is(toolchain, write):
    imported = write("checkout/lib.ori", "\n\nbad")
    toolchain.script(build={"stderr": f"error[E1002]: expected a name\n --> {imported}:3:1\n", "code": 1})
    async with drive(replay(toolchain.source)) as ui:
        assert ui.screen.session.location() == (imported, 3)


async def test_a_good_run_clears_the_old_error(toolchain, monkeypatch):
    monkeypatch.chdir(toolchain.root)
    request = DualRequest(Target(toolchain.source.relative_to(toolchain.root), Options()))
    async with drive(lambda: ReplayScreen(request, watch=True)) as ui:
        toolchain.source.unlink()
        await ui.until(lambda: "No such file" in ui.text)
        toolchain.source.write_text(SOURCE)
        await ui.until(lambda: "No such file" not in ui.text)


async def test_a_wrong_result_opens_on_the_code_with_its_text_and_not_on_a_leak(february):
    async with drive(replay(FEBRUARY / "parcels-wrong-result.ori"), size=(120, 35)) as ui:
        assert "stdout differs from line 6: compiled prints “stops: 861”, not “stops: 273”" in ui.text
        number, _, code = ui.screen.llvm.current.text.partition(" ")
        constant = re.search(r"@str\.data\.\d+", code)[0]
        assert any(f"{constant} = " in entry.text and 'c"stops' in entry.text for entry in ui.screen.llvm.lines)
        assert ui.text.index(f"→ LLVM line {number}") < ui.text.index("definitely lost")


async def test_the_answer_has_what_the_build_logged(february):
    async with drive(replay(FEBRUARY / "template-dropped.ori"), size=(120, 35)) as ui:
        assert "✗ mismatch: stdout differs from line 1; the build logged WARN unresolved method call" in ui.text
