from arctui.engines.protocol import Options
from arctui.support.config import Config
from arctui.targets.request import Request
from arctui.targets.target import Target
from arctui.tui.actions import ACTIONS
from arctui.tui.stepper import Stepper
from tests.helpers import SAMPLES, arc, drive
from tests.samples import COPIES
from tests.standins import FINAL, LOWERED, SOURCE
from tests.tui.screens import stepper

LOG = SAMPLES / "rename.log"


def cursor(ui):
    return ui.screen.view.new.current.text


async def test_the_cursor_stays_on_its_instruction_across_passes():
    async with drive(stepper(LOG, function="rename", phase="final")) as ui:
        await ui.answer("slash", "Return")
        await ui.press("escape", "left")
        assert "Counts only" in ui.text
        await ui.press("left")
        assert ui.screen.session.walk.step.phase == "emit_burden_ops"
        assert "Return %6" in cursor(ui)


async def test_a_repair_is_previewed_or_said_to_be_lacking(write):
    async with drive(stepper(LOG)) as ui:
        await ui.until(lambda: "repair: remove `RcDec %2 [FatPtr]` in bb2" in ui.text)
        assert "RcDec %2" in cursor(ui)
        assert "ledger: +1 → 1 on entry; −1 → 0 at RcDec in bb2" in ui.text
        assert "rules: open (latest or april)" in ui.text
        await ui.press("m")
        assert "The checker passes @rename with this repair." in ui.text
        await ui.press("escape", "left_square_bracket", "m")
        assert "has no fault to repair" in ui.text
    async with drive(stepper(write("a.arc", arc("Jump bb7")))) as ui:
        await ui.until(lambda: "structure" in ui.text)
        await ui.press("m")
        assert "No repair: this structure fault" in ui.text


async def test_changes_jumps_and_values():
    async with drive(stepper(LOG, function="rename", phase="final")) as ui:
        await ui.press("home", "n")
        assert "@ori_print(%2 [borrow])" in cursor(ui)
        assert "own to borrow" in ui.text
        await ui.press("down", "d")
        assert "bb1:" in cursor(ui)
        await ui.press("b", "d")
        assert "bb2:" in cursor(ui)
        await ui.press("down", "enter")
        assert "aliases: %0 %2" in ui.text
        assert "on some paths: %6" in ui.text


async def test_filter_fold_and_pin():
    async with drive(stepper(LOG)) as ui:
        await ui.answer("F", "ren")
        assert ui.screen.session.walk.track.name == "rename"
        assert "2 unchanged" in ui.text
        await ui.press("z")
        assert "#normalize_function" in ui.text
        await ui.press("p")
        assert not ui.screen.session.walk.step.diff.changes


async def test_a_small_screen_is_unified_and_keeps_the_origin():
    async with drive(stepper(LOG, function="rename", phase="final"), size=(80, 24)) as ui:
        assert not ui.screen.view.old.display
        assert "recorded" in ui.text
        await ui.press("g")
        assert "(%2 [own])" in ui.text
        assert "(%2 [borrow])" in ui.text


async def test_markup_and_escapes_stay_text(write):
    path = write("[bold]x.arc", arc('%0: str = "[/red]\x1b[2J"; Return %0', name="[@click=quit]f"))
    async with drive(stepper(path)) as ui:
        assert r'"[/red]\x1b[2J"' in ui.text
        assert "[bold]x.arc" in ui.text


async def test_a_diff_opens_where_the_sides_part(write):
    same = arc("Resume", name="same")
    async with drive(stepper(write("b.arc", same + FINAL), write("a.arc", same + LOWERED))) as ui:
        assert ui.screen.session.walk.track.name == "main"
        assert "release added" in ui.text


async def test_keys_can_be_remapped_and_help_follows():
    async with drive(stepper(LOG, function="main"), config=Config(keys={"next_item": "m"})) as ui:
        await ui.press("m")
        assert ui.screen.session.walk.track.name == "rename"
        await ui.press("y")
        assert "--function rename" in ui.app.clipboard
        await ui.press("question_mark")
        assert any(row.split()[:1] == ["m"] for row in (line.text for line in ui.screen.query_one("Pane").lines))


async def test_every_key_is_safe_on_every_kind_of_step(write):
    path = write("mixed.log", LOG.read_text() + arc("%0: int = 1", name="cut"))
    async with drive(stepper(path), size=(100, 30)) as ui:
        first = ui.screen
        for moves in (["left"], ["right_square_bracket"] * 2):
            await ui.press(*moves)
            for name in sorted(set(first.actions) - {"quit", "edit"}):
                await ui.press(ACTIONS[name].keys.split(",")[0])
                while ui.screen is not first:
                    await ui.press("escape")
        assert ui.app.is_running


async def test_watch_keeps_the_place_and_the_last_good_view(toolchain):
    helper = toolchain.root / "helper.ori"
    helper.write_text("")
    toolchain.source.write_text('use "./helper" { x }\n' + SOURCE)
    async with drive(stepper(toolchain.source, phase="final", watch=True)) as ui:
        await ui.press("end")
        toolchain.script(final=FINAL.replace("    RcDec", "    RcInc %0 [FatPtr]\n    RcDec %0 [FatPtr]\n    RcDec"))
        helper.with_suffix(".tmp").write_text("// saved by rename")
        helper.with_suffix(".tmp").replace(helper)
        await ui.until(lambda: "RcInc" in ui.text)
        assert "Return" in cursor(ui)
        await ui.press("W")
        assert "last run" in ui.text
        toolchain.source.write_text("SYNTAX ERROR")
        await ui.until(lambda: "STALE" in ui.text)
        assert "expected an expression" in ui.text
        assert "RcInc" in ui.text
        toolchain.source.write_text(SOURCE)
        await ui.until(lambda: "STALE" not in ui.text)


async def test_editing_a_recorded_source_marks_it_stale(write):
    source = write("a.ori", SOURCE)
    write("a.main.lowered.arc", LOWERED)
    async with drive(stepper(source, watch=True)) as ui:
        write("a.main.realize_rc_reuse.after.arc", FINAL)
        await ui.until(lambda: "realize_rc_reuse" in ui.text)
        source.write_text(SOURCE + "// edited")
        await ui.until(lambda: "never recompiled" in ui.text)


async def test_a_row_and_a_value_survive_passes_that_lack_them():
    planted = Request(Target(SAMPLES / "tour.ori", Options(plant="drop-release")))
    async with drive(lambda: Stepper(planted), size=(80, 24)) as ui:
        await ui.press("f")
        assert "from realize_rc_reuse" in ui.text
        await ui.press("enter")
        before = cursor(ui), ui.screen.session.walk.value
        await ui.press("left", "left", "right", "right")
        assert (cursor(ui), ui.screen.session.walk.value) == before


async def test_the_witness_names_each_edge():
    async with drive(stepper(SAMPLES / "faults/break-skips-iterator-drop.bad.arc")) as ui:
        remarks = []
        for _ in range(4):
            await ui.press("w")
            remarks.append(
                (cursor(ui).split("=")[-1].split("(")[0].strip(), ui.text.split("\n")[-2].split(":")[1].strip())
            )
    assert remarks[1] == ("Apply @__iter_next", "last owned here")
    assert remarks[2][1] == "bb0 → bb1"


async def test_the_editor_opens_at_a_compile_error(write):
    source = write("a b.ori", '@main () -> void = {\n    let s = "a" + ;\n}\n')
    async with drive(stepper(source, watch=True)) as ui:
        assert (ui.screen.session.location(), "NOT LOADED" in ui.text) == ((source, 2), True)


async def test_the_mouse_moves_follows_and_switches_tabs():
    async with drive(lambda: Stepper(Request(Target(SAMPLES / "tour.ori", Options())))) as ui:

        async def click(pane, text):
            region = ui.screen.query_one(pane).region
            rows = [row[region.x : region.right] for row in ui.text.split("\n")[region.y : region.bottom]]
            y = next(y for y, row in enumerate(rows) if text in row)
            await ui.pilot.click(pane, offset=(rows[y].index(text), y))
            await ui.settle()

        await click("#functions", "visit")
        await click("#after", "%0")
        assert (ui.screen.session.walk.track.name, ui.screen.session.walk.value) == ("visit", 0)
        await click("#details", "Source")
        assert "▐Source▌" in ui.text


async def test_with_no_fault_it_opens_on_the_first_function_with_rc_ops(write):
    source = write("a.ori", "@two () -> int = 2;\n@main () -> void = print(msg: `{two()} is the number of them`);")
    async with drive(stepper(source)) as ui:
        walk = ui.screen.session.walk
        assert (walk.track.name, walk.step.phase) == ("main", "realize_rc_reuse")
        assert "RcDec" in ui.screen.view.new.current.text


async def test_with_no_fault_it_opens_on_a_copy_in_a_loop_and_f_visits_each_copy(write):
    async with drive(stepper(write("a.ori", COPIES)), (120, 35)) as ui:
        assert "✓ clean, but a copy (1 of 2) in @often" in ui.text
        assert "@push" in ui.screen.view.new.current.text
        await ui.press("f")
        assert "copy (2 of 2) in @once" in ui.text
        await ui.press("w", "m")
        assert "@once has no fault to repair" in ui.text


async def test_a_copy_outside_a_loop_is_only_counted(write):
    async with drive(stepper(write("a.ori", COPIES.partition("\n")[0])), (120, 35)) as ui:
        assert "✓ clean: 1 function (1 clean); 1 copy hint" in ui.text
