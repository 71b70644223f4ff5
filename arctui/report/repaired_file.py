"""What `check --repair` did, as text."""

from arctui.blame.repaired_file import RepairedFile
from arctui.report.styled import Line, line, message
from arctui.support.text import first_of, plural

_SHOWN_NAMES = 10


def repaired_file_lines(done: RepairedFile) -> list[Line]:
    names = ", ".join(first_of([history.title for history in done.unrepaired], _SHOWN_NAMES))
    if not done.is_written:
        why = f"there is no repair for {names}" if names else "there is no fault to repair"
        return message(f"{done.path} was not written: {why}", "unverified")
    lines = message(f"wrote {done.path}, with {plural(done.repairs, 'repair')}", "strong")
    if names:
        lines.append(line((f"  it still has the faults of {names}", "fault")))
    if done.rules_to_name:
        lines.append(line(f"  its text does not show its rules, so open it with --rules {done.rules_to_name}"))
    if done.cut_literals:
        lines.append(line(f"  IR text cannot hold {plural(done.cut_literals, 'string literal')} whole"))
    return lines
