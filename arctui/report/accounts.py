"""What the compiler told of a pass: why retains survived, where burdens lie, and its ledger."""

from arctui.captures.account import Account, BurdenSite, ClassUse, LedgerEvent, RetainRemark
from arctui.captures.comparison import Side, Step
from arctui.captures.model import Maker
from arctui.history.model import CommitCheckpoint
from arctui.ir import ops
from arctui.report.commits import commit_details
from arctui.report.places import Place
from arctui.report.styled import Line, first_lines, line
from arctui.support.text import shortened

_SHOWN_LINES = 2000
_FIELD_WIDTH = 400


def account_of(side: Side | None) -> Account:
    return (side.checkpoint.account if side else None) or Account()


def tells_something_new(step: Step) -> bool:
    """Whether a step is worth a look although its counts stand still."""
    account = account_of(step.after)
    if account.ledger or account.remarks or _changes_verdict(step):
        return True
    return not step.has_ir and account.burden_sites != account_of(step.before).burden_sites


def _changes_verdict(step: Step) -> bool:
    """A commit can, through another function of the program."""
    old, new = (side.checkpoint if side else None for side in (step.before, step.after))
    return isinstance(old, CommitCheckpoint) and isinstance(new, CommitCheckpoint) and old.verdict != new.verdict


def remarks_by_row(side: Side | None) -> dict[int, RetainRemark]:
    """The harness may give a variable's number to another value, so its IR gets none."""
    if not side or side.checkpoint.maker is Maker.HARNESS:
        return {}
    so_far = side.history.checkpoints[: side.index + 1]
    remarks = {remark.var: remark for point in so_far if point.account for remark in point.account.remarks}
    if not remarks or not side.checkpoint.function:
        return {}
    instrs = side.checkpoint.function.instrs
    retained = {row: instr.args[0] for row, instr in instrs if isinstance(instr, ops.RcInc | ops.BurdenInc)}
    return {row: remarks[var] for row, var in retained.items() if var in remarks}


def row_comments(side: Side | None) -> dict[int, str]:
    """Short enough to stand beside each retain."""
    return {row: _brief(remark) for row, remark in remarks_by_row(side).items()}


def _brief(remark: RetainRemark) -> str:
    parts = [f"kept: {remark.dimension or remark.failure}"]
    if remark.position:
        number, column, _ = remark.position.span
        # The compiler inserts a retain without moving its block's spans along.
        parts.append(f"near {remark.position.file}:{number}:{column}")
    elif remark.offsets:
        parts.append(f"source bytes {remark.offsets[0]}..{remark.offsets[1]}")
    return ", ".join(parts)


def _remark_line(remark: RetainRemark, row: int | None) -> Line:
    why = " · ".join(filter(None, [remark.detail, remark.failure]))
    link = None if row is None else Place(after=row)
    return line((f"retain of %{remark.var} ", "retain"), _brief(remark), (f"  {why}", "muted"), link=link)


def account_lines(side: Side | None) -> list[Line]:
    """Burden sites only where there is no IR to show them."""
    account = account_of(side)
    lines = commit_details(side.checkpoint) if side else []
    lines += (entry for event in account.ledger for entry in _ledger_lines(event))
    if side and not side.checkpoint.function and account.burden_sites:
        lines.append(line(("burden sites, from the trace:", "label")))
        lines += map(_site_line, account.burden_sites)
    rows = {remark: row for row, remark in reversed(remarks_by_row(side).items())}
    lines += (_remark_line(remark, rows.get(remark)) for remark in dict.fromkeys([*account.remarks, *reversed(rows)]))
    return first_lines(lines, _SHOWN_LINES)


def _site_line(site: BurdenSite) -> Line:
    verb = "retain" if site.retains else "release"
    return line((f"  block {site.block}, instruction {site.index}: ", "muted"), (f"{verb} of %{site.var}", verb))


def _ledger_lines(event: LedgerEvent) -> list[Line]:
    lines = [line(("ledger: ", "label"), event.message)]
    for name, value in event.fields.items():
        if value:
            lines.append(line((f"  {name}: ", "muted"), shortened(value, _FIELD_WIDTH)))
    return [*lines, *map(_entry_line, event.entries)]


def _entry_line(entry: ClassUse) -> Line:
    subject = "" if entry.var is None else f" of %{entry.var}"
    booked = f"{entry.kind}{subject}, {entry.delta:+}, needs {entry.floor} held"
    return line((f"  block {entry.block}, {entry.site}: ", "muted"), booked)
