"""What a report of findings says, and what it leaves out."""

import json

from tests.helpers import SAMPLES, arc


def test_a_leak_is_last_owned_where_it_is_last_used(cli):
    report = cli("check", SAMPLES / "tour.ori", "--plant", "drop-release").out
    assert "= %20 + %21  ◂ last owned here" in report


def test_findings_that_are_not_listed_are_counted(cli, write):
    arms = "; ".join(f"bb{n}:; RcDec %0 [FatPtr]; RcDec %0 [FatPtr]; Return %1" for n in range(1, 6))
    switch = "Switch %1 [1 => bb1, 2 => bb2, 3 => bb3, 4 => bb4, default => bb5]"
    result = cli("check", write("a.arc", arc(f"{switch}; {arms}", "%0: str [own], %1: int [own]", "int")), "--json")
    (finding,) = result.json["findings"]
    assert len(finding["consequences"]) == 3
    assert "2 more faults of %0" in finding["consequences"][-1]["message"]


def report_data(path):
    return json.loads(path.read_text().partition('type="application/json">')[2].partition("</script>")[0])


def test_a_report_holds_only_what_was_checked(cli, tmp_path):
    tour, report = [SAMPLES / "tour.ori", "--plant", "drop-release"], tmp_path / "report.html"
    for command in ("step", "check"):
        cli(command, *tour, "--function", "main", "--html", report)
        assert [track["name"] for track in report_data(report)] == ["main"]
        assert "✗ fault" not in report.read_text()
        assert "more not checked" in report.read_text()
    cli("check", *tour, "--at", "analyze_function", "--html", report)
    assert {track["steps"][-1]["phase"] for track in report_data(report)} == {"analyze_function"}
