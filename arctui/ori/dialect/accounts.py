"""Burden sites, the class ledger's events and RC remarks, each given to the checkpoint of the pass that told it."""

import re

import msgspec
from msgspec import Struct

from arctui.captures.account import Account, BurdenSite, ClassUse, LedgerEvent, RetainRemark
from arctui.captures.model import Checkpoint, Program
from arctui.ori.dialect import phases
from arctui.ori.dialect.names import printed_name

LEDGER_TARGET = "ori_arc::aims::class_ledger"
LEDGER_EVENT = rf"{LEDGER_TARGET}(?:::\w+)*: ([^\n]*)"
REMARK_START = '{"kind":"missed"'
REMARK = rf"{re.escape(REMARK_START)}[^\n]*"
_SITES_FIELD = " burden_sites="
_SITE = r"bb(\d{1,9})\.(\d{1,9}):b(inc|dec)%(\d{1,9})"
_FIELD = r' ([a-z_]+)=("(?:[^"\\]|\\.)*"|.*?(?= [a-z_]+=|$))'
_BLOCK_OR_ENTRY = (
    r"\[|ClassEvent \{ site: ([^,]+), kind: (\w+), var: (?:None|Some\(\w+\((\d{1,9})\)\)), "
    r"delta: (-?\d{1,18}), floor: (-?\d{1,18}) \}"
)


class _Cause(Struct):
    proof_failure: str = ""
    lattice_dim: str = ""
    detail: str = ""


class _Record(Struct):
    rc_op: str
    function: str
    ssa_value: int
    cause: _Cause
    args: list[str] = []


class AccountReader:
    """A pass speaks before its checkpoint. If that never comes, its words stay with the one before."""

    def __init__(self) -> None:
        self._function = ""
        self._last: Checkpoint | None = None
        self._unnamed: list[LedgerEvent] = []
        """Only the event that ends a function's run names the function."""
        self._pending: dict[str, Account] = {}

    def checkpoint(self, function: str, checkpoint: Checkpoint, found: re.Match[str]) -> None:
        """`found` ends with the counts."""
        last = self._last
        goes_on = (
            function == self._function and last is not None and phases.rank(checkpoint.phase) > phases.rank(last.phase)
        )
        if not goes_on:
            self._leave_with_last()
        elif self._unnamed:
            self._claim(function)
        checkpoint.account = self._pending.pop(function, None)
        if sites := _sites_at(found.string, found.end()):
            _account_of(checkpoint).burden_sites = sites
        self._function = function
        self._last = checkpoint

    def ledger_event(self, found: re.Match[str]) -> None:
        event = _ledger_event(found[1].rstrip())
        self._unnamed.append(event)
        if function := event.fields.pop("function", None):
            self._claim(function)

    def remark(self, found: re.Match[str]) -> None:
        try:
            record = msgspec.json.decode(found[0], type=_Record)
        except (msgspec.MsgspecError, UnicodeError, RecursionError):
            return
        if record.rc_op == "burden_inc":
            self._pending.setdefault(record.function, Account()).remarks.append(_remark(record))

    def finish(self, programs: list[Program]) -> None:
        """With no checkpoint trace there are only names to go by, so namesakes get nothing."""
        self._leave_with_last()
        for function, account in self._pending.items():
            named = [each for program in programs for each in program.functions if printed_name(each.name) == function]
            if len(named) == 1:
                points = named[0].checkpoints
                placed = (point for point in points if phases.rank(point.phase) >= phases.rank(phases.CLASS_LEDGER))
                _add(next(placed, points[-1]), account)

    def _claim(self, function: str) -> None:
        self._pending.setdefault(function, Account()).ledger += self._unnamed
        self._unnamed = []

    def _leave_with_last(self) -> None:
        if self._last and self._unnamed:
            self._claim(self._function)
        if self._last and self._function in self._pending:
            _add(self._last, self._pending.pop(self._function))


def _account_of(checkpoint: Checkpoint) -> Account:
    if not checkpoint.account:
        checkpoint.account = Account()
    return checkpoint.account


def _add(checkpoint: Checkpoint, more: Account) -> None:
    account = _account_of(checkpoint)
    account.ledger += more.ledger
    account.remarks += more.remarks


def _sites_at(text: str, start: int) -> list[BurdenSite]:
    if not text.startswith(f"{_SITES_FIELD}bb", start):
        return []
    end = text.find("\n", start)
    sites = re.findall(_SITE, text[start:] if end < 0 else text[start:end])
    return [BurdenSite(int(block), int(index), int(var), kind == "inc") for block, index, kind, var in sites]


def _ledger_event(text: str) -> LedgerEvent:
    found = list(re.finditer(_FIELD, text))
    fields = {field[1]: field[2].removeprefix('"').removesuffix('"') for field in found}
    booked = fields.get("events", "")
    entries = _entries(booked)
    if entries and len(entries) == booked.count("{"):
        del fields["events"]
    else:
        entries = []
    return LedgerEvent(text[: found[0].start()] if found else text, fields, entries)


def _entries(text: str) -> list[ClassUse]:
    """From a list that has a list for each block."""
    entries = []
    block = -1
    for found in re.finditer(_BLOCK_OR_ENTRY, text.removeprefix("[")):
        site, kind, var, delta, floor = found.groups()
        if site:
            entries.append(ClassUse(block, site, kind, int(var) if var else None, int(delta), int(floor)))
        else:
            block += 1
    return entries


def _remark(record: _Record) -> RetainRemark:
    span = re.search(r"\bspan=(\d{1,10}):(\d{1,10})", " ".join(record.args))
    cause = record.cause
    offsets = (int(span[1]), int(span[2])) if span else None
    return RetainRemark(record.ssa_value, cause.proof_failure, cause.lattice_dim, cause.detail, offsets)
