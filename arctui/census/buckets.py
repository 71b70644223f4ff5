"""Buckets: a family's name and, after a slash, the kind of fault. Another project's census has names of its own."""

from collections.abc import Sequence
from enum import Enum, StrEnum, auto
from typing import assert_never

from arctui.analysis.findings import Verdict
from arctui.machine.endings import Ending


class Health(Enum):
    PASSING = auto()
    FAULTY = auto()
    OPEN = auto()


class BucketFamily(StrEnum):
    """Most dangerous first."""

    FALSE_ADMISSION = "false-admission"
    WRONG_AGREEMENT = "wrong-agreement"
    DIVERGENCE = "divergence"
    COMPILER_CRASH = "compiler-crash"
    FALSE_ADMIT = "false-admit"
    TAG_MISMATCH = "tag-mismatch"
    AGREE_REFUSE = "agree-refuse"
    UNCONFIRMED_ALARM = "unconfirmed-alarm"
    STATIC_FAULT = "static-fault"
    GATE_FAULT = "gate-fault"
    BUILD_FAILED = "build-failed"
    TIMEOUT = "timeout"
    LLVM_GAP = "llvm-gap"
    UNCHECKED_MEMORY = "unchecked-memory"
    UNVERIFIED = "unverified"
    STATIC_UNVERIFIED = "static-unverified"
    UNSUPPORTED = "unsupported"
    NO_MAIN = "no-main"
    STATIC_CLEAN = "static-clean"
    AGREE = "agree-admit"

    def bucket(self, detail: str = "") -> str:
        return f"{self.value}/{detail}" if detail else self.value

    @property
    def health(self) -> Health:
        match self:
            case BucketFamily.AGREE | BucketFamily.STATIC_CLEAN:
                return Health.PASSING
            case (
                BucketFamily.FALSE_ADMISSION
                | BucketFamily.WRONG_AGREEMENT
                | BucketFamily.DIVERGENCE
                | BucketFamily.COMPILER_CRASH
                | BucketFamily.FALSE_ADMIT
                | BucketFamily.TAG_MISMATCH
                | BucketFamily.AGREE_REFUSE
                | BucketFamily.STATIC_FAULT
            ):
                return Health.FAULTY
            case (
                BucketFamily.UNCONFIRMED_ALARM
                | BucketFamily.GATE_FAULT
                | BucketFamily.BUILD_FAILED
                | BucketFamily.TIMEOUT
                | BucketFamily.LLVM_GAP
                | BucketFamily.UNCHECKED_MEMORY
                | BucketFamily.UNVERIFIED
                | BucketFamily.STATIC_UNVERIFIED
                | BucketFamily.UNSUPPORTED
                | BucketFamily.NO_MAIN
            ):
                return Health.OPEN
            case _:
                assert_never(self)

    @property
    def is_failure(self) -> bool:
        """Whether a run or the gate found something wrong."""
        return self.health is Health.FAULTY or self is BucketFamily.UNCONFIRMED_ALARM

    @property
    def meaning(self) -> str:  # noqa: C901
        match self:
            case BucketFamily.FALSE_ADMISSION:
                return "the gate called it clean, and it has a memory fault"
            case BucketFamily.WRONG_AGREEMENT:
                return "both back ends agree on a result that the program says is wrong"
            case BucketFamily.DIVERGENCE:
                return "the back ends differ, with no memory fault"
            case BucketFamily.COMPILER_CRASH:
                return "the compiler or its interpreter crashed on it"
            case BucketFamily.FALSE_ADMIT:
                return "the gate could not tell, and it has a memory fault"
            case BucketFamily.TAG_MISMATCH:
                return "the run hit one fault, and the gate found another"
            case BucketFamily.AGREE_REFUSE:
                return "the gate found the fault that the run hit"
            case BucketFamily.UNCONFIRMED_ALARM:
                return "the gate found a fault that this run did not hit"
            case BucketFamily.STATIC_FAULT:
                return "the gate found a fault in IR that has no @main to run"
            case BucketFamily.GATE_FAULT:
                return "arctui itself failed on it"
            case BucketFamily.BUILD_FAILED:
                return "it did not build"
            case BucketFamily.TIMEOUT:
                return "it did not finish"
            case BucketFamily.LLVM_GAP:
                return "the interpreter takes the test, and LLVM cannot compile its file"
            case BucketFamily.UNCHECKED_MEMORY:
                return "both back ends agree, and nothing checked the compiled run's memory"
            case BucketFamily.UNVERIFIED:
                return "it ran cleanly, and the gate could not tell"
            case BucketFamily.STATIC_UNVERIFIED:
                return "it has no @main to run, and the gate could not tell"
            case BucketFamily.UNSUPPORTED:
                return "it could not be run"
            case BucketFamily.NO_MAIN:
                return "it has nothing to run"
            case BucketFamily.STATIC_CLEAN:
                return "it has no @main to run, and the gate called it clean"
            case BucketFamily.AGREE:
                return "the gate called it clean, and both back ends agree"
            case _:
                assert_never(self)


_FAMILIES = {family.value: family for family in BucketFamily}
_PASSING = {family.value for family in BucketFamily if family.health is Health.PASSING}


def family_of(bucket: str) -> BucketFamily | None:
    """None for a bucket that is not arctui's."""
    return _FAMILIES.get(bucket.partition("/")[0])


def is_passing(bucket: str) -> bool:
    return bucket in _PASSING


def health_of(bucket: str) -> Health:
    if is_passing(bucket):
        return Health.PASSING
    family = family_of(bucket)
    return Health.FAULTY if family and family.health is Health.FAULTY else Health.OPEN


def can_be_allowed(bucket: str) -> bool:
    """Whether a baseline may list it. A pass needs no allowance, and a false admission never gets one."""
    family = family_of(bucket)
    return family not in (BucketFamily.AGREE, BucketFamily.STATIC_CLEAN, BucketFamily.FALSE_ADMISSION)


def rank(bucket: str) -> float:
    """A sort key. A foreign bucket goes just before the passes that ran."""
    order = list(BucketFamily)
    family = family_of(bucket)
    return order.index(family) if family else len(order) - 1.5


def classify(
    gate: Verdict,
    gate_kinds: Sequence[str],
    memory_fault: Ending | None,
    diverges: bool,
    expected: bool,
    *,
    checked: bool = True,
) -> str:
    """For a case that could be judged. `gate_kinds` are the gate's faults, the first first."""
    if memory_fault:
        return _bucket_of_fault(gate, gate_kinds, memory_fault)
    if diverges:
        return BucketFamily.DIVERGENCE.bucket()
    if not expected:
        return BucketFamily.WRONG_AGREEMENT.bucket()
    if gate == Verdict.FAULT:
        return BucketFamily.UNCONFIRMED_ALARM.bucket(gate_kinds[0])
    if not checked:
        return BucketFamily.UNCHECKED_MEMORY.bucket()
    return BucketFamily.AGREE.bucket() if gate == Verdict.CLEAN else BucketFamily.UNVERIFIED.bucket()


def _bucket_of_fault(gate: Verdict, gate_kinds: Sequence[str], fault: Ending) -> str:
    if gate == Verdict.CLEAN:
        return BucketFamily.FALSE_ADMISSION.bucket(fault)
    if gate != Verdict.FAULT:
        return BucketFamily.FALSE_ADMIT.bucket(fault)
    if fault in gate_kinds:
        return BucketFamily.AGREE_REFUSE.bucket(fault)
    return BucketFamily.TAG_MISMATCH.bucket(f"{fault}->{gate_kinds[0]}")


def static_bucket(gate: Verdict, gate_kinds: Sequence[str]) -> str:
    if gate == Verdict.FAULT:
        return BucketFamily.STATIC_FAULT.bucket(gate_kinds[0])
    return BucketFamily.STATIC_CLEAN.bucket() if gate == Verdict.CLEAN else BucketFamily.STATIC_UNVERIFIED.bucket()
