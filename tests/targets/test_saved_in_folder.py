from tests.samples import PARCELS


def test_a_saved_captures_finding_reopens_the_capture_and_not_its_source(cli, write):
    source = write("work/parcels.ori", PARCELS)
    cli("step", source, "--plant", "drop-release", "--save", source.with_name("saved.json"))
    findings = cli("check", source.parent, "--json").json["findings"]
    assert findings
    assert all("saved.json" in finding["command"] for finding in findings)
