import subprocess

import pytest

from arctui.dual.runner import DualRequest
from arctui.engines.protocol import Options
from arctui.targets.target import Target
from tests.helpers import ARCTUI
from tests.standins import SOURCE


def failed_assumptions(cli, toolchain):
    found = cli("doctor", toolchain.source, "--json").json
    return [assumption["text"] for assumption in found["assumptions"] if not assumption["held"]]


def test_every_assumption_holds_of_the_latest_compiler(cli, toolchain, monkeypatch):
    monkeypatch.setenv("ORI_LOG_TREE", "1")
    assert failed_assumptions(cli, toolchain) == []


def test_a_binary_is_probed_once_until_it_or_its_runtime_changes(cli, toolchain):
    with (
        subprocess.Popen([*ARCTUI, "dual", toolchain.source], stdout=subprocess.DEVNULL) as one,
        subprocess.Popen([*ARCTUI, "dual", toolchain.source], stdout=subprocess.DEVNULL) as other,
    ):
        assert (one.wait(), other.wait()) == (0, 0)

    def rounds():
        assert cli("dual", toolchain.source).code == 0
        return sum(1 for call in toolchain.probes if call["args"] == ["ori", "help"])

    assert rounds() == 1
    toolchain.ori.with_name("libori_rt.a").write_text("rebuilt")
    assert rounds() == 2
    toolchain.ori.write_text(toolchain.ori.read_text() + "\n")
    assert rounds() == 3


def test_a_damaged_or_unwritable_cache_costs_only_time(cli, toolchain, isolated, monkeypatch):
    cli("dual", toolchain.source)
    (kept,) = isolated.rglob("abilities.json")
    kept.write_text("[")
    assert cli("dual", toolchain.source).code == 0
    monkeypatch.setenv("XDG_CACHE_HOME", str(kept))
    assert cli("dual", toolchain.source).code == 0


def test_a_probe_that_does_not_build_is_not_kept(cli, toolchain):
    toolchain.script(probe={"build": {"stderr": "error[E5006]: no linker\n", "code": 1}})
    assert failed_assumptions(cli, toolchain) == ["a small program builds and links"]
    toolchain.script()
    assert cli("dual", toolchain.source, "--json").json["runs"]["aot"]["checked_by"] == "runtime"


def test_an_unknown_way_to_give_the_value_is_no_mismatch(cli, toolchain):
    toolchain.source.write_text("@main () -> int = 3;")
    toolchain.script(probe={"run returns": {"stdout": "=> 7\n"}}, interpreter={"stdout": "=> 3\n"}, aot={"code": 3})
    assert failed_assumptions(cli, toolchain) == ["`ori run` exits with the value of @main"]
    assert cli("dual", toolchain.source, "--json").json["verdict"] == "unsupported"


def test_an_unknown_way_to_tell_a_panic_is_no_mismatch(cli, toolchain):
    reworded = {"stderr": "fatal: no\n", "code": 1}
    toolchain.script(
        probe={"binary panics": reworded}, interpreter={"stderr": "error[E6051]: no\n", "code": 1}, aot=reworded
    )
    assert failed_assumptions(cli, toolchain) == ["a compiled program reports a panic, and exits 1"]
    assert cli("dual", toolchain.source, "--json").json["verdict"] == "unsupported"


def test_the_working_directorys_checkout_compiles_a_file_elsewhere(cli, toolchain, write, monkeypatch):
    write("checkout/library/std/prelude.ori", "")
    monkeypatch.chdir(toolchain.root)
    assert cli("dual", write("elsewhere/a.ori", SOURCE), "--json").json["engine"] == "ori"
    assert {call["env"]["ORI_STDLIB"] for call in toolchain.calls} == {str(toolchain.root / "library")}


def test_a_nearer_library_or_the_users_comes_first(cli, toolchain, write, monkeypatch, tmp_path):
    write("checkout/library/std/prelude.ori", "")
    write("project/library/std/prelude.ori", "")
    source = write("project/src/a.ori", SOURCE)
    cli("step", source, "--ori", toolchain.ori)
    monkeypatch.setenv("ORI_STDLIB", "mine")
    cli("step", source, "--ori", toolchain.ori)
    assert [call["env"]["ORI_STDLIB"] for call in toolchain.builds] == [str(tmp_path / "project/library"), "mine"]


def test_the_runtime_library_is_watched(toolchain):
    assert toolchain.ori.with_name("libori_rt.a") in Target(toolchain.source, Options()).inputs()


def test_build_flags_pass_through(cli, toolchain):
    assert cli("dual", toolchain.source, "--release", "--build-flag=--lto=thin").code == 0
    assert toolchain.builds[-1]["args"][-2:] == ["--release", "--lto=thin"]
    request = DualRequest(Target(toolchain.source, Options(build_flags=("--release",), valgrind=True)))
    assert request.command.endswith("--build-flag --release --valgrind")


@pytest.mark.parametrize("flags", [["--build-flag=--emit=asm"], ["--release", "--engine", "builtin"]])
def test_a_flag_that_cannot_be_heeded_is_refused(cli, toolchain, flags):
    assert cli("dual", toolchain.source, *flags).code == 2


def test_a_compiler_that_dies_of_a_signal_has_crashed(cli, toolchain):
    for side in ("build", "interpreter"):
        toolchain.script(**{side: {"signal": "SIGSEGV"}})
        result = cli("dual", toolchain.source, "--json")
        assert (result.json["verdict"], result.code) == ("compiler-crash", 1)
