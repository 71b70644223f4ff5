"""The compiler's own verifier and contract mismatches, read out of its diagnostics."""

import re
from collections.abc import Iterator

from arctui.ir.dialect import CompilerReport, Complaint

_E4005 = r"contract coherence violation in '([^']*)'"
_NOTE = r"= note: ((?:param \d|effect |parameter arity)[^\n]*)"
_VIOLATION = r'ContractCoherenceViolation \{ func_name: "([^"]*)", mismatches: \[([^\[\]]*)\]'
_MISMATCH = r"(\w+) \{ ([^}]*) \}"
_VERIFIER = r"(?:post-AIMS verification produced \d+ error\(s\): |ARC IR verification[^:\n]*: )([^\n]*)"
_DIMENSIONS = {
    "Access": "access",
    "Consumption": "consumption",
    "MayShare": "may_share",
    "IterTransfer": "iter transfer",
}


def is_front_end_error(code: str) -> bool:
    return code.startswith(("E0", "E1", "E2", "E3"))


def compiler_reports(diagnostic: str) -> Iterator[CompilerReport]:
    if found := re.search(_E4005, diagnostic):
        notes = [re.sub(r"var ArcVarId\((\d+)\)", r"%\1", note) for note in re.findall(_NOTE, diagnostic)]
        if not notes:
            notes = [found[0]]
        for note in notes:
            yield CompilerReport(Complaint.CONTRACT, found[1], note)
    for function, mismatches in re.findall(_VIOLATION, diagnostic):
        for variant, body in re.findall(_MISMATCH, mismatches):
            yield CompilerReport(Complaint.CONTRACT, function, _reword(variant, body))
    for said in re.findall(_VERIFIER, diagnostic):
        named = re.search(r'function="?([^"\s]+)', said)
        yield CompilerReport(Complaint.STRUCTURE, named[1] if named else None, said)


def _reword(variant: str, body: str) -> str:
    """Rust's debug text, in the words that E4005 uses."""
    fields = dict(re.findall(r'(\w+): "?(?:ArcVarId\()?(\w+)', body))
    gap = f"inferred={fields.get('inferred')}, realized={fields.get('realized')}"
    if dimension := _DIMENSIONS.get(variant.removeprefix("Param")):
        return f"param {fields.get('param_index')} (%{fields.get('param_var')}): {dimension} {gap}"
    if variant == "ParamArity":
        return f"parameter arity: function={fields.get('function_params')}, inferred={fields.get('inferred_params')}"
    return f"effect {fields['field']}: {gap}" if "field" in fields else f"{variant} {{ {body} }}"
