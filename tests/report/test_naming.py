import pytest
from msgspec.structs import replace

from arctui.captures.model import Checkpoint
from arctui.engines.protocol import Options
from arctui.ir.listing import Listing
from arctui.report.naming import Naming
from arctui.support.job import Job
from arctui.targets.target import Target
from tests.helpers import function
from tests.samples import PARCELS


@pytest.fixture
def source(write):
    return write("parcels.ori", PARCELS)


def captured(path):
    return Target(path, Options()).capture(Job()).programs[0]


def named_rows(program, name):
    shown = program.at()[name].function
    return {shown.row_text(row): text for row, text in Naming(program, shown).comments().items()}


def test_locals_fields_and_variants_are_named(source):
    rows = named_rows(captured(source), "main")
    assert [text for row, text in rows.items() if "Variant(Status.1)" in row] == ["state = Held"]
    assert "parcel.label" in rows.values()
    assert {text for row, text in rows.items() if row.startswith("bb") and "(" in row} == {"weight"}


def test_a_saved_capture_keeps_the_names(cli, source, tmp_path):
    saved = tmp_path / "saved.json"
    cli("step", source, "--save", saved)
    assert named_rows(captured(saved), "main") == named_rows(captured(source), "main")


def test_a_number_that_was_freed_and_given_out_again_has_no_name(source):
    program = captured(source)
    versions = [function(body, name="main") for body in ("%0: int = 1; Return %0", "%1: int = 1; Return %1")]
    versions.append(replace(versions[0]))
    history = next(history for history in program.functions if history.name == "main")
    history.checkpoints = [Checkpoint(f"pass{at}", Listing.of(version, "")) for at, version in enumerate(versions)]
    program.names.variables["main"] = {0: "first"}
    assert [Naming(program, version).variables for version in versions] == [{0: "first"}, {}, {}]
