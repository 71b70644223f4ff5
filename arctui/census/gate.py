"""The static verdict on a document: the checker, the oracle, and the audit's errors."""

from arctui.analysis.findings import Severity, Verdict
from arctui.blame.judge import Judgement
from arctui.captures.model import Capture
from arctui.engines.runs import Audit, AuditSeverity
from arctui.support.job import Job
from arctui.support.text import first_of
from arctui.targets.target import Target


class Gate:
    def __init__(self, capture: Capture, target: Target, audit: Audit | None = None) -> None:
        judgement = Judgement(capture, target.config.builtins, Job())
        findings = audit.findings if audit else []
        errors = [finding.text for finding in findings if finding.severity is AuditSeverity.ERROR]
        self.kinds: list[str] = [blamed.finding.kind for blamed in judgement.faults]
        if errors:
            self.kinds.append("audit")
        self.fault = next(iter(judgement.faults), None)
        self.doubt = next((blamed for blamed in judgement.blamed if blamed.severity is Severity.DOUBT), None)
        self.has_ir = bool(judgement.functions)
        self.verdict = judgement.verdict
        if self.kinds:
            self.verdict = Verdict.FAULT
        elif not self.has_ir:
            self.verdict = Verdict.UNVERIFIED
        telling = Severity.FAULT if self.kinds else Severity.DOUBT
        reasons = [
            f"@{blamed.history.name} at {blamed.phase}: {blamed.finding.kind}: {blamed.finding.message}"
            for blamed in judgement.blamed
            if blamed.severity is telling
        ]
        self.evidence = [f"gate: {text}" for text in first_of(reasons + errors, 3) or [self.verdict]]
