"""Reading the code generator's audit out of a build's output."""

import re

from arctui.engines.runs import Audit, AuditFinding, AuditSeverity, AuditState
from arctui.support.text import strip_colour

_FINDING = re.compile(r"^codegen audit: (error|warning|note): \[([^\]\n]*)\] (.*)", re.MULTILINE)


def read_audit(stderr: str) -> Audit:
    """A clean audit prints no summary, so the stats line is the only proof that it ran."""
    stderr = strip_colour(stderr[stderr.rfind("=== END LLVM IR") + 1 :])
    findings = [AuditFinding(AuditSeverity(word), symbol, text) for word, symbol, text in _FINDING.findall(stderr)]
    if findings:
        return Audit(AuditState.FINDINGS, findings)
    if "codegen stats: json:" in stderr:
        return Audit(AuditState.CLEAN)
    return Audit(AuditState.COULD_NOT_RUN, reason="the build printed no audit")
