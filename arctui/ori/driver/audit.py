"""Reading the code generator's audit out of a build's output."""

import re

from arctui.engines.runs import Audit, AuditFinding, AuditSeverity, AuditState
from arctui.support.text import strip_colour

_FINDING = re.compile(r"^codegen audit: (error|warning|note): \[([^\]\n]*)\] (.*)", re.MULTILINE)


def read_audit(stderr: str, last_modules: int | None = None) -> Audit:
    """Each module's follows its LLVM IR. A clean one prints no summary, so only the stats line proves that it ran."""
    tails = stderr.split("=== END LLVM IR")[1:] or [stderr]
    if last_modules:
        tails = tails[-last_modules:]
    audits = [tail.partition("\n=== ")[0] for tail in tails[:-1]] + tails[-1:]
    found = _FINDING.findall(strip_colour("\n".join(audits)))
    findings = [AuditFinding(AuditSeverity(word), symbol, text) for word, symbol, text in found]
    if findings:
        return Audit(AuditState.FINDINGS, findings)
    _, stats, rest = audits[-1].rpartition("codegen stats: json:")
    has_unaudited_module = "=== ARC IR after" in rest or "AIMS phase checkpoint" in rest
    if stats and not has_unaudited_module:
        return Audit(AuditState.CLEAN)
    return Audit(AuditState.COULD_NOT_RUN, reason="the build printed no audit")
