"""IR in the manner of whole real builds. The expected results are model-labelled, from upstream's source."""

from pathlib import Path

import pytest

from tests.analysis.test_checker import rows

CASES = Path(__file__).parent / "cases"
ROWS = rows(CASES / "expected.tsv")
ALLOWED = {"not-fault": ("clean", "unverified"), "not-clean": ("fault", "unverified")}
MEMORY_FAULTS = ("leak", "double-free", "use-after-free")
# It is wrong only under April's rules, so it is not clean only while they may be in force.
RIGHT_UNDER_LATEST = "unwind-convention-open.arc"


@pytest.mark.parametrize("pin", [(), ("--rules", "latest")], ids=["open", "latest"])
@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["file"])
def test_a_case_gets_its_verdict_and_its_outcome(cli, row, pin):
    checked = cli("check", CASES / row["file"], "--json", *pin).json
    verdict = "clean" if pin and row["file"] == RIGHT_UNDER_LATEST else row["verdict"]
    assert checked["verdict"] in ALLOWED.get(verdict, (verdict,))
    if row["function"] != "-":
        assert {finding["function"] for finding in checked["findings"]} == {row["function"]}
    if row["run"] != "-":
        outcome = cli("run", CASES / row["file"], "--json", *pin).json["outcome"]
        assert outcome in (MEMORY_FAULTS if row["run"] == "fault" else (row["run"],))


def open_share(cli, paths):
    doubts = [cli("check", path, "--json").json["unverified"] for path in paths]
    return sum(any("depends on the rules" in doubt["message"] for doubt in found) for found in doubts) / len(paths)


def test_open_rules_leave_few_cases_unverified(cli):
    assert 0 < open_share(cli, [CASES / row["file"] for row in ROWS]) <= 0.1


def test_open_rules_leave_few_real_files_unverified(cli, corpus):
    assert open_share(cli, [corpus / "ori" / row["path"] for row in rows(corpus / "ori/verdicts.tsv")]) <= 0.1
