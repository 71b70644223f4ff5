"""The tests of a dual run as lines and as JSON."""

from msgspec.structs import asdict

from arctui.dual.model import Results
from arctui.dual.suite_verdict import TestPair
from arctui.engines.suites import TestResult
from arctui.report.marks import marked, verdict_mark
from arctui.report.styled import Line, line


def _result_text(result: TestResult) -> str:
    return f"{result.status} ({result.message})" if result.message else result.status


def _test_line(pair: TestPair) -> Line:
    detail = f"  interpreter: {_result_text(pair.interpreter)}; LLVM: {_result_text(pair.llvm)}"
    return line(marked(verdict_mark(pair.verdict.for_file), pair.verdict, 13), pair.name, (detail, "muted"))


def suite_lines(results: Results, verbose: bool = False) -> list[Line]:
    return list(map(_test_line, results.tests))


def suite_json(results: Results) -> list[dict[str, object]]:
    return [{**asdict(pair), "verdict": pair.verdict} for pair in results.tests]
