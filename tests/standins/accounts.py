"""What today's compiler tells around `class_ledger_emission`: ledger events, RC remarks and burden sites."""

import json
import os
import re
import sys

TARGET = "ori_arc::aims::class_ledger"


def burden_sites(ir):
    sites = []
    for block, text in enumerate(re.split(r"(?m)^  bb\d+.*\n", ir)[1:]):
        for index, row in enumerate(text.splitlines()):
            if found := re.match(r" *burden_(inc|dec) (%\d+)", row):
                sites.append(f"bb{block}.{index}:b{found[1]}{found[2]}")
    return " ".join(sites)


def ledger_line(message, **fields):
    pairs = " ".join(f"\x1b[3m{key}\x1b[0m\x1b[2m=\x1b[0m{value}" for key, value in fields.items())
    return f"\x1b[2m2026-07-11T09:00:00.6Z\x1b[0m \x1b[34mDEBUG\x1b[0m \x1b[2m{TARGET}:\x1b[0m {message} {pairs}\n"


def readiness_line(function, declined_for=""):
    counts = {"classes": 1, "planned_ops": 2, "clean": 0 if declined_for else 1, "leak_only": 0}
    counts |= {"unprovable": 1 if declined_for else 0, "declined": 0}
    return ledger_line(
        "class-ledger readiness",
        function=f'"{function}"',
        **counts,
        all_classes_clean="false" if declined_for else "true",
        mode='"fallback"' if declined_for else '"replaced"',
        fallback_reason=f'"{declined_for}"',
    )


def remark_line(function, var, span="none"):
    detail = "consumption=Unrestricted locality=BlockLocal cardinality=Many"
    cause = {"proof_failure": "burden_inc_kept_by_whole_var_disposition", "lattice_dim": "cardinality"}
    record = {"kind": "missed", "pass": "aims-burden-elim", "name": "rc-inc-not-elided", "rc_op": "burden_inc"}
    record |= {"function": function, "debug_loc": None, "ssa_value": var, "exit_block": None}
    record |= {"cause": cause | {"detail": detail}, "burden_net": None}
    record |= {"args": ["def_kind=alias", "var_repr=fat-value", f"span={span}"], "cow_mode": None}
    return json.dumps(record, separators=(",", ":")) + "\n"


def tell_of_ledger(script, function, ir):
    """There is one remark for each variable, however often it is retained."""
    declined_for = "not-clean" if script.get("declined") == function else ""
    if f"{TARGET}=debug" in os.environ.get("ORI_LOG", ""):
        sys.stderr.write(readiness_line(function, declined_for))
        sys.stderr.flush()
    if not declined_for and (path := os.environ.get("ORI_RC_REMARKS")):
        for var in dict.fromkeys(re.findall(r"burden_inc %(\d+)", ir)):
            with open(path, "a") as stream:
                stream.write(remark_line(function, int(var), script.get("span", "none")))
