"""The compiler's own verifier and contract mismatches, as findings."""

import re
from collections.abc import Iterator

from arctui.analysis.findings import CONTRACT, STRUCTURE, Finding
from arctui.captures.model import Program

_E4005 = re.compile(r"contract coherence violation in '([^']*)'")
_NOTE = re.compile(r"= note: ((?:param \d|effect |parameter arity)[^\n]*)")
_VIOLATION = re.compile(r'ContractCoherenceViolation \{ func_name: "([^"]*)", mismatches: \[([^\[\]]*)\]')
_MISMATCH = re.compile(r"(\w+) \{ ([^}]*) \}")
_VERIFIER = re.compile(r"(?:post-AIMS verification produced \d+ error\(s\): |ARC IR verification[^:\n]*: )([^\n]*)")
_DIMENSIONS = {
    "Access": "access",
    "Consumption": "consumption",
    "MayShare": "may_share",
    "IterTransfer": "iter transfer",
}


def compiler_findings(program: Program) -> Iterator[tuple[str | None, Finding]]:
    """Each with the function that it names, if it names one."""

    def fault(kind: str, text: str) -> Finding:
        return Finding("fault", kind, f"the compiler reports: {text}")

    for text in dict.fromkeys(diagnostic.text for diagnostic in program.diagnostics):
        if found := _E4005.search(text):
            notes = [re.sub(r"var ArcVarId\((\d+)\)", r"%\1", note) for note in _NOTE.findall(text)]
            yield from ((found[1], fault(CONTRACT, note)) for note in notes or [found[0]])
        for name, mismatches in _VIOLATION.findall(text):
            yield from ((name, fault(CONTRACT, _reword(*mismatch))) for mismatch in _MISMATCH.findall(mismatches))
        for said in _VERIFIER.findall(text):
            named = re.search(r'function="?([^"\s]+)', said)
            yield named[1] if named else None, fault(STRUCTURE, said)


def _reword(variant: str, body: str) -> str:
    """Rust's debug text, in the words that E4005 uses."""
    fields = dict(re.findall(r'(\w+): "?(?:ArcVarId\()?(\w+)', body))
    gap = f"inferred={fields.get('inferred')}, realized={fields.get('realized')}"
    if dimension := _DIMENSIONS.get(variant.removeprefix("Param")):
        return f"param {fields.get('param_index')} (%{fields.get('param_var')}): {dimension} {gap}"
    if variant == "ParamArity":
        return f"parameter arity: function={fields.get('function_params')}, inferred={fields.get('inferred_params')}"
    return f"effect {fields['field']}: {gap}" if "field" in fields else f"{variant} {{ {body} }}"
