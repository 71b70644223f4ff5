from benchmarks.inputs import dump, functions
from tests.helpers import arc
from tests.samples import (
    MERGE_PROGRAM,
)


def test_a_mixed_folder_names_both_origins(cli, write):
    write("mixed/a.ori", MERGE_PROGRAM)
    folder = write("mixed/b.arc", dump(functions(20))).parent
    assert "builtin engine (not the Ori compiler) · and 1 recorded file" in cli("check", folder).out


def test_recorded_ir_beside_a_source_keeps_its_own_rules(cli, write):
    """Upstream may have the caller pay for a borrowed list that is used up; the built-in engine never does."""
    write("mixed/main.ori", "@main () -> int = 0;")
    funded = arc("%1: [int] [RcPtr] = Apply @reverse(%0 [own]); Return %1", "%0: [int] [borrow]", "[int]")
    folder = write("mixed/funded.arc", funded).parent
    saved = folder.with_name("mixed.json")
    cli("step", folder, "--engine", "builtin", "--save", saved)
    targets = [[folder / "funded.arc"], [folder, "--engine", "builtin"], [saved]]
    assert {cli("check", *target, "--json").json["verdict"] for target in targets} == {"unverified"}
