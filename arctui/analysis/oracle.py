"""The contract oracle: derive a contract again from finished IR, and compare it with the inferred one."""

from msgspec import Struct
from msgspec.structs import replace

from arctui.analysis.aliases import Aliases
from arctui.analysis.demand import consumption_by_demand
from arctui.analysis.findings import Finding, FindingKind, Severity
from arctui.analysis.terms import ContractTerm, Dimension, ParamSlot, Possibility
from arctui.ir import ops
from arctui.ir.contract import Access, Consumption, Contract, Era, ParamContract
from arctui.ir.effects import spent_operands
from arctui.ir.model import Function
from arctui.ir.ops import Instr
from arctui.ir.representations import counted_vars
from arctui.ir.vocabulary import Mark, Representation

_NO_PROMISES = Contract((), Era.APRIL)


def contract_findings(aliases: Aliases, inferred: Contract | None, ownership: list[Finding]) -> list[Finding]:
    function = aliases.function
    if inferred is None and not ownership:
        return []
    findings = []
    if inferred and len(inferred.params) != len(function.params):
        message = f"parameter arity: function={len(function.params)}, inferred={len(inferred.params)}"
        findings.append(Finding(Severity.FAULT, FindingKind.CONTRACT, message))
    for term in contract_terms(aliases, inferred, ownership):
        if term.is_broken:
            findings.append(_breach(term, ownership))
        elif inferred and term.is_conservative:
            message = f"conservative: {term.text}"
            findings.append(Finding(Severity.HINT, FindingKind.CONTRACT, message, term.evidence or 0, term=term))
    return findings


def _breach(term: ContractTerm, ownership: list[Finding]) -> Finding:
    breach = Finding(Severity.FAULT, FindingKind.CONTRACT, term.text, term.evidence or 0, term=term)
    if term.dimension is Dimension.ACCESS:
        for cause in ownership:
            if cause.row == term.evidence:
                return replace(breach, path=cause.path, latent=cause.latent)
    return breach


def contract_terms(aliases: Aliases, inferred: Contract | None, ownership: list[Finding]) -> list[ContractTerm]:
    """`ownership` is what the checker found, which decides whether a borrowed parameter is really overspent."""
    function = aliases.function
    promises = inferred or _NO_PROMISES
    demands = consumption_by_demand(function) if promises.era is Era.LATEST else None
    counted = counted_vars(function)
    terms = []
    for index, param in enumerate(function.params):
        slot = ParamSlot(index, param.var, function.var_name(param.var))
        promised = promises.params[index] if index < len(promises.params) else ParamContract()
        names = aliases.reached(param.var)
        uses = _param_uses(function, names)
        binding = param.var in counted

        if param.mark is Mark.BORROW:
            header = Access.BORROWED
            access, row = _access_when_borrowed(uses, names, ownership)
        else:
            header = Access.OWNED
            access, row = uses.access()
        terms.append(ContractTerm(slot, Dimension.ACCESS, header, access, row, binding))

        consumption, row = uses.consumption()
        if demands:
            consumption = demands[index]
        terms.append(ContractTerm(slot, Dimension.CONSUMPTION, promised.consumption, consumption, row, binding))

        terms.append(_shown_by(uses.retains, slot, Dimension.MAY_SHARE, promised.may_share, binding=binding))
    return terms + _function_terms(function, promises)


class _ParamUses(Struct, frozen=True):
    """The rows that use a parameter under any of its names. Each level comes with the first row that shows it."""

    retains: list[int] = []
    releases: list[int] = []
    transfers: list[int] = []
    reads: list[int] = []

    def access(self) -> tuple[Access, int | None]:
        owning = self.retains + self.releases + self.transfers
        if owning:
            return Access.OWNED, min(owning)
        return Access.BORROWED, None

    def consumption(self) -> tuple[Consumption, int | None]:
        if self.retains:
            return Consumption.UNRESTRICTED, self.retains[0]
        if self.reads or self.transfers:
            return Consumption.LINEAR, min(self.reads + self.transfers)
        if self.releases:
            return Consumption.AFFINE, self.releases[0]
        return Consumption.DEAD, None


def _param_uses(function: Function, names: set[int]) -> _ParamUses:
    uses = _ParamUses()
    for row, instr in function.instrs:
        if names.isdisjoint(instr.args) or isinstance(instr, (ops.Copy, ops.Marker)):
            continue
        if isinstance(instr, ops.RcInc):
            uses.retains.append(row)
        elif isinstance(instr, ops.Release):
            uses.releases.append(row)
        elif any(instr.args[at] in names for at in spent_operands(instr)):
            uses.transfers.append(row)
        else:
            uses.reads.append(row)
    return uses


def _access_when_borrowed(uses: _ParamUses, names: set[int], ownership: list[Finding]) -> tuple[Access, int | None]:
    """Going by the uses alone would condemn a retain that is followed by a release."""
    for finding in ownership:
        if finding.kind is FindingKind.DOUBLE_FREE and finding.born == 0 and finding.var in names:
            return Access.OWNED, finding.row
    _, row = uses.access()
    return Access.BORROWED, row


def _function_terms(function: Function, promises: Contract) -> list[ContractTerm]:
    allocations = [row for row, instr in function.instrs if _allocates(instr, promises.era)]
    retains = [row for row, instr in function.instrs if type(instr) is ops.RcInc]
    # Missed reuses leave no mark in IR text.
    misses_reuse = None if promises.missed_reuses is None else promises.missed_reuses > 0
    return [
        _shown_by(allocations, None, Dimension.MAY_ALLOCATE, promises.may_allocate),
        _shown_by(retains, None, Dimension.MAY_SHARE, promises.may_share),
        ContractTerm(None, Dimension.MAY_DEALLOCATE, _possibility(promises.may_deallocate), _possibility(misses_reuse)),
    ]


def _allocates(instr: Instr, era: Era) -> bool:
    if type(instr) is ops.Construct:
        return era is Era.APRIL or instr.rep is not Representation.SCALAR
    return type(instr) is ops.PartialApply


def _shown_by(
    rows: list[int], param: ParamSlot | None, dimension: Dimension, inferred: bool | None, *, binding: bool = True
) -> ContractTerm:
    """For something that may happen if any row does it."""
    evidence = rows[0] if rows else None
    return ContractTerm(param, dimension, _possibility(inferred), _possibility(bool(rows)), evidence, binding)


def _possibility(may: bool | None) -> Possibility | None:
    if may is None:
        return None
    return Possibility.MAYBE if may else Possibility.NEVER
