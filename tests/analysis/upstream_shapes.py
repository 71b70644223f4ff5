"""Correct programs in the shapes that upstream's passes produce. `S` stands for a string on the heap."""

import re

from tests.helpers import arc

_REPS = {"str": "FatVal", "Node": "RcPtr", "Box": "RcPtr", "P": "Aggregate", "E": "Aggregate"}


def _rep(ty):
    if "->" in ty:
        return "FatVal"
    if ty.endswith("?") or ty.startswith(("(", "result")):
        return "Aggregate" if "str" in ty or "[" in ty else "Scalar"
    return "RcPtr" if ty.startswith(("[", "{", "Iterator")) else _REPS.get(ty, "Scalar")


def fn(body, params="", returns="int", name="main"):
    text = re.sub(r"= S$", '= "a string that is too long for inline"', arc(body, params, returns, name), flags=re.M)
    return re.sub(r"(?m)^(    %\d+: )(.+?) = ", lambda found: f"{found[1]}{found[2]} [{_rep(found[2])}] = ", text)


END = "%99: int = 0; Return %99"
LIST = "%0: str = S; %1: str = S; %2: [str] = Construct List(%0, %1)"
PAIR = "%0: str = S; %1: str = S; %2: P = Construct Struct(P)(%0, %1)"
STEP = """%50: str = 0; %51: int = Apply @__iter_next(%3 [own], %50 [borrow]); %52: int = Project %51.0; %53: int = 0
    %54: bool = %52 != %53; Branch %54 ? bb2 : bb3; bb2:; %55: str = Project %51.1"""
DROP = "%60: () = Apply @ori_iter_drop(%3 [own])"
SHOW = "%{}: () = Apply @ori_print(%{} [borrow])".format
BOOM = fn(
    """%1: str = S; RcDec %0; %2: () = Invoke @ori_panic(%1 [own]) normal bb1 unwind bb2
    bb1:; Unreachable; bb2:; Resume""",
    "%0: str [own]",
    name="boom",
)
CATCH = """%20: str = Apply @ori_catch_recover(); %21: result<int, str> = Construct Variant(Result.1)(%20)
    Jump bb8(%21)
    bb7:; %22: result<int, str> = Construct Variant(Result.0)(%10); Jump bb8(%22)
    bb8: (%23: result<int, str>); RcDec %23 [InlineEnum]"""
BOX = "%0: str = S; %1: str = S; %2: Box = Construct Struct(Box)(%0, %1)"
NODES = """%0: Node = Construct Variant(Node.0)(); %1: str = S; %2: Node = Construct Variant(Node.1)(%1, %0)
    %3: str = S; %4: Node = Construct Variant(Node.1)(%3, %2)"""
LAMBDA = fn("%1: int = Apply @len(%0 [borrow]); Return %1", "%0: str [borrow]", name="__lambda_main_0")
LAMBDA = LAMBDA.replace("  bb0:", "  captures: 1\n  bb0:")


def called(setup, argument, body, params, after=""):
    """The callee knows only the type of what `main` builds."""
    main = fn(f"{setup}; %90: int = Apply @g({argument}); {after}; Return %90")
    return main + fn(body, params, name="g")


SHAPES = {
    "for": fn(
        f"{LIST}; %3: int = Apply @iter(%2 [own]); Jump bb1; bb1:; {STEP}; {SHOW(4, 55)}; Jump bb1; bb3:; {DROP}; {END}"
    ),
    "for-keeps-last": fn(
        f"""{LIST}; %4: str = ""; %3: int = Apply @iter(%2 [own]); Jump bb1(%4); bb1: (%5: str); {STEP}
        RcInc %55; RcDec %5; Jump bb1(%55); bb3:; {DROP}; {SHOW(6, 5)}; RcDec %5; {END}"""
    ),
    "for-list-outlives": fn(
        f"""{LIST}; RcInc %2; %3: int = Apply @iter(%2 [own]); Jump bb1(%2); bb1: (%5: [str]); {STEP}
        RcInc %55; %6: [str] = Apply @push(%5 [own], %55 [own]); Jump bb1(%6); bb3:; {DROP}; RcDec %5; {END}"""
    ),
    "yield": fn(
        f"""{LIST}; %3: int = Apply @iter(%2 [own]); %4: int = 8
        %5: int = Apply @ori_list_new(%4 [borrow], %4 [borrow])
        Jump bb1; bb1:; {STEP}; RcInc %55; %6: () = Apply @ori_list_push(%5 [borrow], %55 [own], %4 [borrow]); Jump bb1
        bb3:; {DROP}; %7: [str] = Apply @ori_list_take(%5 [borrow]); RcDec %7; {END}"""
    ),
    "catch": BOOM
    + fn(
        f"""%0: str = S; RcInc %0; %10: int = Invoke @boom(%0 [own]) normal bb7 unwind bb6; bb6:; {CATCH}
        {SHOW(3, 0)}; RcDec %0; {END}"""
    ),
    "catch-caller-spends": fn(
        "%1: () = Invoke @ori_panic(%0 [borrow]) normal bb1 unwind bb2; bb1:; Unreachable; bb2:; Resume",
        "%0: str [own]",
        name="boom",
    )
    + fn(f"%0: str = S; %10: int = Invoke @boom(%0 [own]) normal bb7 unwind bb6; bb6:; RcDec %0; {CATCH}; {END}"),
    "move-one-field": called(
        PAIR,
        "%2 [own]",
        f"%1: str = Project %0.0; rc_dec_partial %0 skip=[0]; {SHOW(2, 1)}; RcDec %1; {END}",
        "%0: P [own]",
    ),
    "move-both-fields": called(
        PAIR, "%2 [own]", f"%1: str = Project %0.0; %2: str = Project %0.1; RcDec %1; RcDec %2; {END}", "%0: P [own]"
    ),
    "spend-field-then-partial": called(
        PAIR,
        "%2 [own]",
        f"%1: str = Project %0.0; %2: [str] = Construct List(%1); burden_dec_partial %0 skip=[0]; RcDec %2; {END}",
        "%0: P [own]",
    ),
    "rebuild-struct": called(
        PAIR,
        "%2 [own]",
        f"""%1: str = Project %0.0; RcInc %1; RcDec %0 [AggFields]; %2: str = S; %3: P = Construct Struct(P)(%1, %2)
        RcDec %3 [AggFields]; {END}""",
        "%0: P [own]",
    ),
    "nested-move": called(
        f"{PAIR}; %3: str = S; %4: (P, str) = Construct Tuple(%2, %3)",
        "%4 [own]",
        f"""%1: P = Project %0.0; %2: str = Project %1.1; rc_dec_partial %0 skip=[0]; rc_dec_partial %1 skip=[1]
        {SHOW(3, 2)}; RcDec %2; {END}""",
        "%0: (P, str) [own]",
    ),
    "match-retains": called(
        "%0: str = S; %1: E = Construct Variant(E.1)(%0)",
        "%1 [own]",
        f"""%1: int = Project %0.0; Switch %1 [0 => bb1, 1 => bb2, default => bb3]; bb1:; RcDec %0 [InlineEnum]
        Jump bb4
        bb2:; %2: str = Project %0.1; RcInc %2; RcDec %0 [InlineEnum]; {SHOW(3, 2)}; RcDec %2; Jump bb4
        bb3:; Unreachable; bb4:; {END}""",
        "%0: E [own]",
    ),
    "match-moves": called(
        "%0: str = S; %1: E = Construct Variant(E.1)(%0); %2: E = Construct Variant(E.0)()",
        "%1 [own]",
        f"""%1: int = Project %0.0; Switch %1 [0 => bb1, 1 => bb2, default => bb3]; bb1:; Jump bb4
        bb2:; %2: str = Project %0.1; rc_dec_partial %0 skip=[1]; {SHOW(3, 2)}; RcDec %2; Jump bb4
        bb3:; Unreachable; bb4:; {END}""",
        "%0: E [own]",
    ),
    "coalesce": called(
        "%0: str = S; %1: str? = Construct Variant(Option.0)(%0)",
        "%1 [own]",
        f"""%1: int = Project %0.0; %2: int = 0; %3: bool = %1 == %2; Branch %3 ? bb1 : bb2
        bb1:; %4: str = Project %0.1; Jump bb3(%4); bb2:; %5: str = S; Jump bb3(%5); bb3: (%6: str); RcDec %6; {END}""",
        "%0: str? [own]",
    ),
    "try": called(
        "%0: str = S; %1: result<int, str> = Construct Variant(Result.1)(%0)",
        "%1 [own]",
        f"""%1: int = Project %0.0; %2: int = 0; %3: bool = %1 == %2; Branch %3 ? bb1 : bb2
        bb1:; %4: int = Project %0.1; Return %4
        bb2:; %5: str = Project %0.1; %6: result<int, str> = Construct Variant(Result.1)(%5); RcDec %6; {END}""",
        "%0: result<int, str> [own]",
    ),
    "is-shared": called(
        BOX,
        "%2 [own]",
        f"""%1: str = S; %2 = IsShared %0; Branch %2 ? bb1 : bb2
        bb1:; %3: str = Project %0.1; RcInc %3; RcDec %0; %4: Box = Construct Struct(Box)(%1, %3); Jump bb3(%4)
        bb2:; rc_dec_field %0.0; Set %0.0 = %1; Jump bb3(%0); bb3: (%5: Box); RcDec %5; {END}""",
        "%0: Box [own]",
    ),
    "is-shared-and-it-is": fn(
        f"""{BOX}; RcInc %2; %3: str = S; %4 = IsShared %2; Branch %4 ? bb1 : bb2
        bb1:; %5: str = Project %2.1; RcInc %5; RcDec %2; %6: Box = Construct Struct(Box)(%3, %5); Jump bb3(%6)
        bb2:; %7: str = Project %2.0; RcDec %7; Set %2.0 = %3; Jump bb3(%2); bb3: (%8: Box); RcDec %8; RcDec %2
        {END}"""
    ),
    "is-shared-borrowed": called(
        BOX,
        "%2 [borrow]",
        f"""RcInc %0; %1: str = S; %2 = IsShared %0; Branch %2 ? bb1 : bb2
        bb1:; RcDec %0; RcDec %1; Jump bb3; bb2:; rc_dec_field %0.0; Set %0.0 = %1; RcDec %0; Jump bb3; bb3:; {END}""",
        "%0: Box [borrow]",
        "RcDec %2",
    ),
    "set-inline": fn(f"{PAIR}; %3: str = S; rc_dec_field %2.0; Set %2.0 = %3; RcDec %2; {END}"),
    "set-tag": called(
        NODES,
        "%4 [own]",
        f"""%1: int = Project %0.0; Switch %1 [1 => bb1, default => bb2]
        bb1:; rc_dec_variant(%0); %2: str = S; %3: Node = Construct Variant(Node.0)(); Set %0.0 = %2; Set %0.1 = %3
        SetTag %0.tag = 1; Jump bb2; bb2:; RcDec %0; {END}""",
        "%0: Node [own]",
    ),
    "reset-reuse": called(
        BOX,
        "%2 [own]",
        f"""%1: str = Project %0.0; RcInc %1; %2 = Reset %0; %3: str = S; %4: Box = Reuse %2 Struct(Box)(%3, %1)
        RcDec %4; {END}""",
        "%0: Box [own]",
    ),
    "collection-reuse": fn(f"{LIST}; %3: str = S; %4: [str] = CollectionReuse %2 List(%3); RcDec %4; {END}"),
    "consume-chain": called(
        NODES,
        "%4 [own]",
        f"""Jump bb1(%0); bb1: (%1: Node); %2: int = Project %1.0; Switch %2 [1 => bb2, default => bb3]
        bb2:; %3: Node = Project %1.2; RcInc %3; RcDec %1; Jump bb1(%3); bb3:; RcDec %1; {END}""",
        "%0: Node [own]",
    ),
    "build-chain": fn(
        f"""%0: Node = Construct Variant(Node.0)(); %1: int = 0; %9: str = S; Jump bb1(%0, %1); bb1: (%2: Node, %3: int)
        %4: int = 3; %5: bool = %3 < %4; Branch %5 ? bb2 : bb3
        bb2:; RcInc %9; %6: Node = Construct Variant(Node.1)(%9, %2); %7: int = 1; %8: int = %3 + %7; Jump bb1(%6, %8)
        bb3:; RcDec %2; RcDec %9; {END}"""
    ),
    "struct-round-a-loop": fn(
        f"""{PAIR}; %3: int = 0; Jump bb1(%2, %3); bb1: (%4: P, %5: int); %6: int = 3; %7: bool = %5 < %6
        Branch %7 ? bb2 : bb3; bb2:; %8: str = Project %4.0; %9: str = Project %4.1; RcInc %8; RcInc %9; RcDec %4
        %10: P = Construct Struct(P)(%9, %8); %11: int = 1; %12: int = %5 + %11; Jump bb1(%10, %12); bb3:
        RcDec %4; {END}"""
    ),
    "closure": LAMBDA
    + fn(
        f"""%0: str = S; RcInc %0; %1: () -> int = PartialApply @__lambda_main_0(%0); %2: int = ApplyIndirect %1()
        RcDec %1 [Closure]; {SHOW(3, 0)}; RcDec %0; {END}"""
    ),
    "closure-argument": fn(f"RcDec %0; {END}", "%0: str [own]", name="eat")
    + fn(f"%0: str = S; %1: (str) -> int = PartialApply @eat(); %2: int = ApplyIndirect %1(%0 [own]); RcDec %1; {END}"),
    "closure-in-adapter": LAMBDA.replace("[borrow])", "[borrow], %5: str [borrow])", 1)
    + fn(
        f"""{LIST}; %3: Iterator<str> = Apply @iter(%2 [own]); %4: str = S
        %5: (str) -> int = PartialApply @__lambda_main_0(%4)
        %6: Iterator<int> = Apply @map(%3 [own], %5 [borrow]); %7: [int] = Apply @collect(%6 [own]); RcDec %5
        RcDec %7; {END}"""
    ),
    "markers": fn(
        f"burden_inc %0; %0: str = S; burden_inc %0; {SHOW(1, 0)}; burden_dec %0; RcDec %0; burden_dec %0; {END}"
    ),
    "tail-call": called(
        "%0: str = S; %1: str = S; %2: int = 3",
        "%0 [own], %1 [own], %2 [own]",
        """Jump bb1(%0, %1, %2); bb1: (%10: str, %11: str, %12: int); %0: str = %10; %1: str = %11; %2: int = %12
        %3: int = 0; %4: bool = %2 == %3; Branch %4 ? bb2 : bb3; bb2:; RcDec %0; RcDec %1; Return %2
        bb3:; %5: str = %0; %6: str = %5 + %1; RcDec %1; %7: int = 1; %8: int = %2 - %7; Jump bb1(%6, %5, %8)""",
        "%0: str [own], %1: str [own], %2: int [own]",
    ),
    "tail-call-borrowed": called(
        "%0: str = S; %2: int = 3",
        "%0 [borrow], %2 [own]",
        f"""Jump bb1(%0, %2); bb1: (%10: str, %12: int); %0: str = %10; %2: int = %12
        %3: int = 0; %4: bool = %2 == %3; Branch %4 ? bb2 : bb3; bb2:; Return %2
        bb3:; %5: str = %0; {SHOW(6, 5)}; %7: int = 1; %8: int = %2 - %7; Jump bb1(%5, %8)""",
        "%0: str [borrow], %2: int [own]",
        "RcDec %0",
    ),
    "funded": called(
        f"{LIST}; RcInc %2",
        "%2 [borrow]",
        f"%1: [str] = %0; %3: int = Apply @iter(%1 [own]); Jump bb1; bb1:; {STEP}; Jump bb1; bb3:; {DROP}; {END}",
        "%0: [str] [borrow]",
        "RcDec %2",
    ),
    "funded-push": called(
        LIST,
        "%2 [borrow]",
        f"%1: str = S; %2: [str] = Apply @push(%0 [own], %1 [own]); RcDec %2; {END}",
        "%0: [str] [borrow]",
    ),
    "funded-twice": called(
        f"{LIST}; %3: [str] = Construct List()",
        "%2 [borrow], %3 [borrow]",
        f"%2: [str] = Apply @concat(%0 [own], %1 [own]); RcDec %2; {END}",
        "%0: [str] [borrow], %1: [str] [borrow]",
    ),
    "index": fn(
        f"""{LIST}; %3: int = Project %2.0; %4: int = 0
        %5: str = Invoke @__index(%2 [borrow], %4 [borrow]) normal bb1 unwind bb2
        bb1:; RcDec %2; {SHOW(6, 5)}; RcDec %5; {END}; bb2:; RcDec %2; Resume"""
    ),
    "unwrap": fn(
        f"""%0: str = S; %1: str? = Construct Variant(Option.0)(%0); %2: str = Apply @unwrap(%1 [borrow]); RcDec %1
        {SHOW(3, 2)}; RcDec %2; {END}"""
    ),
    "select": fn(
        f"""%0: str = S; %1: str = S; %2: bool = true; %3: str = Select %2 ? %0 : %1; RcInc %3; RcDec %0; RcDec %1
        {SHOW(4, 3)}; RcDec %3; {END}"""
    ),
    "map": fn(
        f"""%0: str = S; %1: str = S; %2: {{str: str}} = Construct Map(%0, %1); %3: str = S
        %4: {{str: str}} = Apply @insert(%2 [own], %3 [borrow], %3 [borrow])
        %5: str? = Apply @__index(%4 [borrow], %3 [borrow])
        RcDec %3; RcDec %4; RcDec %5; {END}"""
    ),
    "same-value-in-both-fields": fn(
        f"""%0: str = S; RcInc %0; %1: P = Construct Struct(P)(%0, %0); %2: str = Project %1.0
        rc_dec_partial %1 skip=[0]
        {SHOW(3, 2)}; RcDec %2; {END}"""
    ),
    "retained-aggregate": fn(
        f"""{PAIR}; RcInc %2 [AggFields]; %3: [P] = Construct List(%2); %4: str = Project %2.1
        rc_dec_partial %2 skip=[1]
        RcDec %3; {SHOW(5, 4)}; RcDec %4; {END}"""
    ),
    "own-and-borrow-at-once": called(
        "%0: str = S; RcInc %0",
        "%0 [own], %0 [borrow]",
        f"RcDec %0; {SHOW(2, 1)}; {END}",
        "%0: str [own], %1: str [borrow]",
        "RcDec %0",
    ),
    "field-lent-while-parent-given": called(
        f"{PAIR}; %3: str = Project %2.0; RcInc %3",
        "%2 [own], %3 [borrow]",
        f"RcDec %0; {SHOW(2, 1)}; {END}",
        "%0: P [own], %1: str [borrow]",
        "RcDec %3",
    ),
    "old-panic": fn(
        f"""%0: str = S; %1: () = Invoke @ori_panic(%0 [borrow]) normal bb1 unwind bb6; bb1:; Unreachable
        bb6:; RcDec %0; %2: str = Apply @ori_catch_recover(); RcDec %2; {END}"""
    ),
}
ONLY_IN_APRIL = ("old-panic", "catch-caller-spends")
