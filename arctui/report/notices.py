"""What a report says before its results."""

from arctui.captures.model import Capture
from arctui.report.styled import Line, message


def notices(capture: Capture) -> list[Line]:
    """What went wrong on the way to this capture."""
    lines = [entry for problem in capture.problems for entry in message(problem, "unverified")]
    for program in capture.programs:
        if program.failed:
            lines += message(f"{program.name}: the build failed after printing this IR", "fault")
        for diagnostic in program.diagnostics:
            lines += message(diagnostic.text, "fault" if diagnostic.error else "unverified")
    return lines
