"""Seeded, well-typed Ori programs that always end."""

import random

PRELUDE = """
type Tree = Leaf | Node(label: str, next: Tree);
type Pair = { name: str, items: [int] }
@keep<T> (x: T) -> T = x;
@grow (n: int, s: str) -> Tree = if n <= 0 then Leaf else Node(label: s, next: grow(n: n - 1, s: s + "+"));
@shout (t: Tree) -> Tree = match t { Leaf -> Leaf, Node(l, n) if l.len() > 40 -> shout(t: n), Node(l, n) -> Node(label: l + "!", next: shout(t: n)) };
@weigh (t: Tree, sum: int) -> int = match t { Leaf -> sum, Node(l, n) -> weigh(t: n, sum: sum + l.len()) };
impl Pair { @note (self, s: Option<str>) -> Option<str> = { self.items = self.items.push(1); self.name += s?; Some(self.name) } }
@both (a: Option<str>, b: Option<str>) -> Option<str> = Some(a? + b?);
"""
INT = "int"
BOOL = "bool"
STR = "str"
INTS = "[int]"
STRS = "[str]"
MAYBE = "Option<str>"
PAIR = "Pair"
TREE = "Tree"
TUPLE = "(str, [int])"
TABLE = "{str: [int]}"
FN = "(int) -> str"

# In each form, <T> is any expression of type T; <x:T|U> is a U that can see a new variable x of type T.
LEAVES = {
    INT: ["0", "1", "2", "3", "-7"],
    BOOL: ["true", "false"],
    STR: ['""', '"short"', '"a string that is too long to be inline"'],
    INTS: ["[1, 2, 3]", "[4]"],
    STRS: ['["one, and long enough for the heap", "two"]'],
    MAYBE: ['Some("something that is kept on the heap")', '["x"].get(5)'],
    PAIR: ['Pair { name: "a name that lives on the heap", items: [9] }'],
    TREE: ["Leaf", 'grow(n: 2, s: "a label that lives on the heap")'],
    TUPLE: ['("a first part that is on the heap", [5, 6])'],
    TABLE: ['{"k": [1]}'],
    FN: ["((i: int) -> str = str(i))"],
}
FORMS = {
    INT: [
        *("(<int> + <int>)", "(<int> * <int> % 9)", "(<int> / <int>)", "(<int> div 2)", "(-<int>)", "<str>.len()"),
        *("<[int]>[<int>]", "weigh(sum: <int>, t: <Tree>)", "<{str: [int]}>.len()"),
        "<[str]>.fold(initial: 0, op: (acc, $0) -> acc + <$0:str|int>)",
        "(match <[int]> { [] -> 0, [$0] -> <$0:int|int>, [_, ..$1] -> <$1:[int]|int> })",
    ],
    BOOL: ["(<int> < <int>)", "(<bool> && <bool>)", "(<bool> || !<bool>)", "(<str> != <str>)", "(<Pair> == <Pair>)"],
    STR: [
        *("(<str> + <str>)", "<Pair>.name", "<(str, [int])>.0", "(<Option<str>> ?? <str>)", "<Option<str>>.unwrap()"),
        *("<(int) -> str>(<int>)", "<[str]>[0]", '<[str]>.iter().skip(count: 1).join(separator: ",")', "str(<[int]>)"),
        "(match <Tree> { Node($0, Node(_, _)) | Node($0, Leaf) -> <$0:str|str>, Leaf -> <str> })",
        "({ let $0 = <str>; match <[str]> { [$1] | [_, $1] if { $0 += $1; <bool> } -> $1, _ -> $0 } })",
        "(loop:$0 { for $1 in <[str]> do { if <bool> then break:$0 <$1:str|str> }; break <str> })",
        "(match <Option<str>> { Some($0) if <$0:str|bool> -> $0, Some(_) -> <str>, None -> <str> })",
    ],
    INTS: [
        *("<[int]>.push(<int>)", "(<[int]> + <[int]>)", "[<int>, ...<[int]>]", "<Pair>.items", "<[int]>.reverse()"),
        *("(<{str: [int]}>[<str>] ?? [])", "(for $0 in 3..=0 by -2 yield <$0:int|int>)"),
        "(for $0 in <[str]> if <$0:str|bool> yield { if <bool> then continue; if <bool> then break 8; <$0:str|int> })",
    ],
    STRS: [
        "[<str>, <str>]",
        "<[str]>.push(<str>)",
        "<[int]>.map(<(int) -> str>)",
        "<{str: [int]}>.keys()",
        "<[str]>.sort()",
        "<[str]>.iter().filter($0 -> <$0:str|bool>).chain(<[str]>.iter()).take(3).collect()",
    ],
    MAYBE: [
        "Some(<str>)",
        "<[str]>.first()",
        "both(a: <Option<str>>, b: <Option<str>>)",
        "catch(expr: <str>).ok()",
        "(try { let $0 = <Option<str>>?; Some(<$0:str|str> + <Option<str>>?) })",
        "<[str]>.iter().skip(1).chain(<[str]>.iter()).last()",
    ],
    PAIR: [
        "({ let $0 = <Pair>; $0.note(s: <$0:Pair|Option<str>>); $0 })",
        "(Pair { items: <[int]>, name: <str> })",
        "(Pair { ...<Pair>, name: <str> })",
    ],
    TREE: ["Node(label: <str>, next: <Tree>)", "shout(t: <Tree>)"],
    TUPLE: ["(<str>, <[int]>)"],
    TABLE: ["<{str: [int]}>.insert(<str>, <[int]>)", "<{str: [int]}>.remove(<str>)"],
    FN: ["(($0: int) -> str = <$0:int|str>)"],
}
_TYPES = sorted(LEAVES, key=len, reverse=True)


class Writer:
    def __init__(self, seed):
        self.rng, self.names = random.Random(seed), 0

    def fresh(self):
        self.names += 1
        return f"v{self.names}"

    def expression(self, ty, scope, depth):
        rng = self.rng
        visible = [name for name, other in scope if other == ty]
        if depth <= 0 or rng.random() < 0.15:
            return rng.choice(visible) if visible and rng.random() < 0.8 else f"({rng.choice(LEAVES[ty])})"
        general = [
            f"(if <bool> then <{ty}> else <{ty}>)",
            f"keep(x: <{ty}>)",
            f"(match catch(expr: <{ty}>) {{ Ok($0) -> $0, Err(_) -> <{ty}> }})",
        ]
        return self.fill(rng.choice(FORMS[ty] * 2 + general), scope, depth - 1)

    def fill(self, form, scope, depth):
        form = form.replace("$0", self.fresh()).replace("$1", self.fresh())
        pieces = []
        while form:
            head, bar, _ = form.partition("|")
            name, _, bound = head[1:].partition(":")
            binds = form.startswith("<v") and bar
            rest = form[len(head) + 1 :] if binds else form[1:]
            ty = next((ty for ty in _TYPES if form[0] == "<" and rest.startswith(ty + ">")), None)
            pieces.append(self.expression(ty, [*scope, (name, bound)] if binds else scope, depth) if ty else form[0])
            form = rest[len(ty) + 1 :] if ty else form[1:]
        return "".join(pieces)

    def block(self, scope, mutable, depth, in_loop=False):
        rng = self.rng
        lines = []
        scope = list(scope)
        mutable = list(mutable)
        for _ in range(rng.randint(2, 5)):
            roll, ty = rng.random(), rng.choice(_TYPES)
            if roll < 0.35 or not mutable:
                name = self.fresh()
                lines.append(f"let {name}: {ty} = {self.expression(ty, scope, 2)}")
                scope.append((name, ty))
                mutable.append((name, ty))
            elif roll < 0.6:
                name, ty = rng.choice(mutable)
                place, ty = (
                    {PAIR: (".items[0]", INT), STRS: ("[# - 1]", STR)}.get(ty, ("", ty)) if roll < 0.45 else ("", ty)
                )
                lines.append(f"{name}{place} = {self.expression(ty, scope, 2)}")
            elif roll < 0.65 and in_loop:
                lines.append(self.fill(f"if <bool> then {rng.choice(['break', 'continue'])}", scope, 1))
            elif depth:
                name, kind = self.fresh(), rng.randrange(3)
                inner = self.block(
                    [*scope, (name, STR)] if kind == 0 else scope, mutable, depth - 1, in_loop or kind == 0
                )
                head = self.fill(
                    [f"for {name} in <[str]>.take(2) do ", "if <bool> then ", "catch(expr: "][kind], scope, 1
                )
                lines.append(f"{head}{inner})" if kind == 2 else head + inner)
        shown = [name for name, ty in scope if ty != FN]
        lines += (f"print(msg: {name}.debug())" for name in rng.sample(shown, min(2, len(shown))))
        # With nothing in it, the block would be a map.
        return "{\n" + "".join(f"{line};\n" for line in lines or ["()"]) + "}"


def program(seed):
    writer = Writer(seed)
    params = [(writer.fresh(), writer.rng.choice(_TYPES)) for _ in range(3)]
    result = writer.rng.choice([ty for ty in _TYPES if ty != FN])
    body = f"{{ {writer.block(params, [], 2)}; {writer.expression(result, params, 2)} }}"
    header = ", ".join(f"{name}: {ty}" for name, ty in params)
    call = f"work({', '.join(writer.expression(ty, [], 1) for _, ty in params)})"
    return f"{PRELUDE}@work ({header}) -> {result} = {body}\n@main () -> void = {{ print(msg: catch(expr: {call}).debug()); {writer.block([], [], 2)} }}\n"
