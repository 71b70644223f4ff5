"""Seeded Ori programs, snapshot folders, censuses and traces of any size."""

import random
from pathlib import Path

from arctui.captures.model import Origin
from arctui.census.model import Case, Census
from arctui.census.store import write_census
from arctui.ori.traits import BUILTIN
from benchmarks import inputs
from tests.standins import FINAL, LOWERED

_SHAPES = (
    """@step_{n} (items: [str], total: int) -> int = {{
    let kept = [];
    for item in items do {{
        if item.len() > {k} then kept = kept.push(item + " was kept by step {n}");
    }};
    let count = kept.len();
    total + count
}}
""",
    """@step_{n} (items: [str], total: int) -> int = {{
    let first = if items.len() > {k} then Some(items[0]) else None;
    let label = match first {{
        Some(text) -> text + " came first in step {n}",
        None -> "nothing came first in step {n}",
    }};
    total + label.len()
}}
""",
    """@step_{n} (items: [str], total: int) -> int = {{
    let prefix = `the prefix of step {n} is {{total}}`;
    let joined = (text: str) -> prefix + text;
    let sizes = for item in items yield joined(item).len();
    let sum = 0;
    for size in sizes do sum = sum + size % ({k} + 1);
    total + sum
}}
""",
)


def program(lines, seed=1):
    rng = random.Random(seed)
    count = max(1, lines // 10)
    steps = [rng.choice(_SHAPES).format(n=n, k=rng.randrange(30)) for n in range(count)]
    calls = "".join(f"    total = step_{n}(items:, total:);\n" for n in range(count))
    items = '    let items = ["a first entry of the long ledger", "a second entry of the long ledger"];\n'
    main = f"@main () -> void = {{\n{items}    let total = 0;\n{calls}    print(msg: `{{total}}`);\n}}\n"
    return "\n".join([*steps, main])


def counting_loop(steps):
    """IR that allocates for about this many instructions, then frees its list twice."""
    return f"""fn @main() -> int [entry: bb0]
  bb0:
    %0: int [Scalar] = 0
    %1: [str] [RcPtr] = Construct List()
    Jump bb1(%0, %1)
  bb1: (%2: int, %3: [str])
    %4: int [Scalar] = {steps // 9}
    %5: bool [Scalar] = %2 < %4
    Branch %5 ? bb2 : bb3
  bb2:
    %6: str [FatVal] = "a string long enough for the heap"
    %7: [str] [RcPtr] = Apply @push(%3 [own], %6 [own])
    %8: int [Scalar] = Apply @len(%7 [borrow])
    %9: int [Scalar] = 1
    %10: int [Scalar] = %2 + %9
    Jump bb1(%10, %7)
  bb3:
    RcDec %3 [HeapPtr]
    RcDec %3 [HeapPtr]
    Return %2
"""


def trace(events, seed=1):
    """The runtime's RC trace, with a thousand objects live at a time."""
    rng = random.Random(seed)
    live = []
    lines = []
    for address in range(0x1000, 0x1000 + events // 5 * 64, 64):
        live.append(address)
        lines.append(f"[RC] alloc   {address:#x} size=32 align=8 → rc=1 (live={len(live)})")
        shared = rng.choice(live)
        lines.append(f"[RC] inc     {shared:#x} → rc=2 (live={len(live)})")
        lines.append(f"[RC] dec     {shared:#x} → rc=1 (live={len(live)})")
        while len(live) > 1000 or (live and address + 64 >= 0x1000 + events // 5 * 64):
            dead = live.pop(rng.randrange(len(live)))
            lines.append(f"[RC] dec     {dead:#x} → rc=0 FREE (live={len(live) + 1})")
            lines.append(f"[RC] free    {dead:#x} size=32 align=8 (live={len(live)})")
    return "\n".join(lines) + "\n"


def programs(folder, count, lines=40):
    Path(folder).mkdir()
    for n in range(count):
        Path(folder, f"case_{n:04}.ori").write_text(program(lines, n))


def snapshots(folder, count):
    """A corpus under `folder/corpus`, and under `folder/actual` a changed file for each of its baselines."""
    for side in ("corpus", "actual"):
        Path(folder, side).mkdir(parents=True)
    for n in range(count // 2):
        Path(folder, f"corpus/case_{n:04}.ori").write_text(f"// @test-arc-pass: merge_blocks\n{program(10, n)}")
        for suffix in ("lowered", "merge_blocks.after"):
            text = "\n".join(inputs.functions(1, n, 60)[0]) + "\n"
            Path(folder, f"corpus/case_{n:04}.step_0.{suffix}.arc").write_text(text)
            Path(folder, f"actual/case_{n:04}.step_0.{suffix}.arc").write_text(
                text.replace("    RcDec", "    %9999: int [Scalar] = 0\n    RcDec", 1)
            )


def _passing_snapshot(folder, stem):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{stem}.ori").write_text("// @test-arc-pass: merge_blocks\n@main () -> void = ();\n")
    (folder / f"{stem}.main.lowered.arc").write_text(LOWERED)
    (folder / f"{stem}.main.merge_blocks.after.arc").write_text(FINAL)


def harness_programs(folder, count):
    for n in range(count):
        _passing_snapshot(folder, f"case_{n:04}")


def namesakes(folder, count):
    for side in ("corpus", "actual"):
        for n in range(count):
            _passing_snapshot(Path(folder, side, f"area_{n:04}"), "case")


def recorded_census(folder, count, seed=1):
    rng = random.Random(seed)
    buckets = [*["agree-admit"] * 30, "build-failed", "unverified", "divergence", "agree-refuse/leak"]
    cases = [Case(f"area_{n % 50}/case_{n}.ori", rng.choice(buckets), f"{n:012x}") for n in range(count)]
    write_census(Path(folder), Census(Origin.of(BUILTIN), "0", cases))
