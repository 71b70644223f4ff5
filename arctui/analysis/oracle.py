"""The contract oracle: derive a contract again from finished IR, and compare it with the inferred one."""

from collections.abc import Iterator

from msgspec import Struct

from arctui.analysis.aliases import Aliases
from arctui.analysis.demand import consumption_by_demand
from arctui.analysis.findings import CONTRACT, DOUBLE_FREE, Finding
from arctui.ir import ops
from arctui.ir.contract import Access, Consumption, Contract, Era, ParamContract
from arctui.ir.effects import spent_operands
from arctui.ir.model import Function
from arctui.ir.representations import counted_vars
from arctui.ir.vocabulary import Mark, Representation

_ORDERS: dict[str, tuple[str, ...]] = {"access": tuple(Access), "consumption": tuple(Consumption)}
_FLAGS = ("false", "true")


class Cell(Struct, frozen=True):
    """One dimension of one parameter, or of the function."""

    subject: str
    dimension: str
    inferred: str | None
    realized: str | None
    evidence: int | None = None
    """The row that makes it so."""
    binding: bool = True
    """False where a gap between the two is not an error under the rules that apply."""

    @property
    def gap(self) -> int:
        """Positive if the inferred contract promised more than the IR keeps; negative if it was conservative."""
        order = _ORDERS.get(self.dimension, _FLAGS)
        if self.inferred not in order or self.realized not in order:
            return 0
        return order.index(self.realized) - order.index(self.inferred)

    @property
    def text(self) -> str:
        return f"{self.subject}: {self.dimension} inferred={self.inferred}, realized={self.realized}"


def _flag(value: bool | None) -> str | None:
    return None if value is None else _FLAGS[value]


class _Uses:
    """The first row at which any alias of a parameter is retained, released, handed over or otherwise used."""

    def __init__(self, function: Function, names: set[int]) -> None:
        self.first: dict[str, int] = {}
        for row, instr in function.instrs:
            if names.isdisjoint(instr.args) or isinstance(instr, ops.Copy | ops.Marker):
                continue
            if isinstance(instr, ops.RcInc):
                kind = "retain"
            elif isinstance(instr, ops.Release):
                kind = "release"
            elif any(instr.args[at] in names for at in spent_operands(instr)):
                kind = "transfer"
            else:
                kind = "use"
            self.first.setdefault(kind, row)

    def pick(self, *cases: tuple[str, str]) -> tuple[str, int | None]:
        """The first answer for which one of its kinds of use occurs. The last case is the default."""
        for answer, kinds in cases:
            if rows := [self.first[kind] for kind in kinds.split() if kind in self.first]:
                return answer, min(rows)
        return cases[-1][0], None


def contract_cells(aliases: Aliases, inferred: Contract | None, ownership: list[Finding]) -> list[Cell]:
    """`ownership` is what the checker found, which decides whether a borrowed parameter is really overspent."""
    function = aliases.function
    latest = inferred is not None and inferred.era is Era.LATEST
    demands = consumption_by_demand(function) if latest else []
    counted = counted_vars(function)
    cells = []
    for index, param in enumerate(function.params):
        subject, names = f"param {index} (%{param.var})", aliases.reached(param.var)
        promised = inferred.params[index] if inferred and index < len(inferred.params) else ParamContract()
        uses, matters = _Uses(function, names), param.var in counted
        overspent = [f.row for f in ownership if f.kind == DOUBLE_FREE and f.born == 0 and f.var in names]
        access, row = uses.pick(("Owned", "retain release transfer"), ("Borrowed", ""))
        header = Access.BORROWED if param.mark is Mark.BORROW else Access.OWNED
        if header is Access.BORROWED:
            # April's rule would condemn a retain that is followed by a release.
            access, row = ("Owned", overspent[0]) if overspent else ("Borrowed", row)
        cells.append(Cell(subject, "access", header, access, row, matters))
        level, row = uses.pick(
            ("Unrestricted", "retain"), ("Linear", "use transfer"), ("Affine", "release"), ("Dead", "")
        )
        cells.append(
            Cell(subject, "consumption", promised.consumption, demands[index] if latest else level, row, matters)
        )
        cells.append(
            Cell(
                subject, "may_share", _flag(promised.may_share), *uses.pick(("true", "retain"), ("false", "")), matters
            )
        )
    return cells + list(_effects(function, inferred, latest))


def _effects(function: Function, inferred: Contract | None, latest: bool) -> Iterator[Cell]:
    promised = inferred or Contract((), Era.APRIL)
    rows = {
        "may_allocate": (
            row
            for row, instr in function.instrs
            if type(instr) is ops.PartialApply
            or (type(instr) is ops.Construct and not (latest and instr.rep is Representation.SCALAR))
        ),
        "may_share": (row for row, instr in function.instrs if type(instr) is ops.RcInc),
    }
    for dimension, found in rows.items():
        row = next(found, None)
        yield Cell("function", dimension, _flag(getattr(promised, dimension)), _FLAGS[row is not None], row)
    # Missed reuses leave no mark in IR text.
    missed = None if promised.missed_reuses is None else promised.missed_reuses > 0
    yield Cell("function", "may_deallocate", _flag(promised.may_deallocate), _flag(missed))


def contract_findings(aliases: Aliases, inferred: Contract | None, ownership: list[Finding]) -> list[Finding]:
    function = aliases.function
    if inferred is None and not ownership:
        return []
    findings = []
    if inferred and len(inferred.params) != len(function.params):
        message = f"parameter arity: function={len(function.params)}, inferred={len(inferred.params)}"
        findings.append(Finding("fault", CONTRACT, message))
    for cell in contract_cells(aliases, inferred, ownership):
        if cell.gap > 0 and cell.binding:
            cause = next((f for f in ownership if f.row == cell.evidence and cell.dimension == "access"), None)
            path, latent = (cause.path, cause.latent) if cause else ((), False)
            findings.append(Finding("fault", CONTRACT, cell.text, cell.evidence or 0, path=path, latent=latent))
        elif cell.gap < 0 and cell.binding and inferred:
            findings.append(Finding("hint", CONTRACT, f"conservative: {cell.text}", cell.evidence or 0))
    return findings
