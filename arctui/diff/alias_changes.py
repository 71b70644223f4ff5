"""How a pass regrouped the names of values."""

from collections import defaultdict

from msgspec import Struct

from arctui.analysis.aliases import Aliases, repeated
from arctui.diff.changes import FunctionDiff
from arctui.diff.kinds import AliasChangeKind
from arctui.ir import ops
from arctui.support.text import first_of


class AliasChange(Struct, frozen=True):
    kind: AliasChangeKind
    text: str
    before: int | None
    after: int | None


def alias_changes(diff: FunctionDiff) -> list[AliasChange]:
    if not diff.alignment or all(_only_counts(diff, change.before, change.after) for change in diff.changes):
        return []
    old = diff.old_aliases
    new = diff.new_aliases
    assert old and new
    if _only_renamed(old, new, diff.renames):
        return []
    successors: dict[int, set[int]] = defaultdict(set)
    ancestors: dict[int, set[int]] = defaultdict(set)
    for left, right in diff.renames.items():
        successors[old.root(left)].add(new.root(right))
        ancestors[new.root(right)].add(old.root(left))
    changes = []
    for root in new.classes:
        origins = sorted(ancestors[root])
        row = new.function.definitions.get(root)
        if len(origins) > 1:
            text = f"aliases joined: the old {_show(old, origins)} are now one value, {_show(new, [root])}"
            changes.append(AliasChange(AliasChangeKind.JOINED, text, None, row))
        elif _is_shared(new, root) and not any(_is_shared(old, origin) for origin in origins):
            changes.append(
                AliasChange(AliasChangeKind.CREATED, f"alias class created: {_show(new, [root])}", None, row)
            )
    for root in old.classes:
        heirs = sorted(successors[root])
        row = old.function.definitions.get(root)
        if len(heirs) > 1:
            text = f"aliases split: the old {_show(old, [root])} became {_show(new, heirs)}"
            changes.append(AliasChange(AliasChangeKind.SPLIT, text, row, None))
        elif _is_shared(old, root) and not any(_is_shared(new, heir) for heir in heirs):
            changes.append(AliasChange(AliasChangeKind.LOST, f"alias class lost: {_show(old, [root])}", row, None))
    return changes


def _only_renamed(old: Aliases, new: Aliases, renames: dict[int, int]) -> bool:
    """Whether every alias and view lives on under its new name, and there are no others."""
    rename = renames.get
    return (
        {rename(var): rename(root) for var, root in old.roots.items()} == new.roots
        and set(map(rename, old.parents)) == new.parents.keys()
        and not repeated(list(renames.values()))
    )


def _only_counts(diff: FunctionDiff, before: int | None, after: int | None) -> bool:
    sides = ((diff.before, before), (diff.after, after))
    instrs = [function.instr_at(row) for function, row in sides if function and row is not None]
    return all(isinstance(instr, ops.RcOp) for instr in instrs)


def _is_shared(aliases: Aliases, root: int) -> bool:
    """Whether the value has a second name, or is itself a view."""
    return len(aliases.same(root)) > 1 or root in aliases.parents


def _show(aliases: Aliases, roots: list[int]) -> str:
    def one(root: int) -> str:
        members = aliases.same(root)
        names = " ".join(first_of(list(map(aliases.function.var_name, members)), 8))
        if root in aliases.parents:
            return f"{{{names}}} (a view of {aliases.function.var_name(aliases.parents[root])})"
        return f"{{{names}}}"

    return " and ".join(map(one, roots))
