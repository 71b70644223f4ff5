"""Small edits to the text of a function, most of which break it."""

import re

_RC_OP = re.compile(r"    (RcInc|RcDec|rc_dec_\w+|.* = Apply @ori_iter_drop)\b")
_HANDS_OVER = re.compile(r"(Jump|Return|Construct|Apply|Invoke|Set |Select).*%\d+")
_VAR = re.compile(r"%\d+")
_TYPED_VAR = re.compile(r"(%\d+): ([^=%]+?)(?= \[[A-Za-z]+\](?: =|,|\))|, %|\)$)")
_MARK = re.compile(r"\[(own|borrow)\]")
_BRANCH = re.compile(r"(Branch %\d+ \? |Select %\d+ \? )(\S+) : (\S+)")
_TRUTH = re.compile(r"= (true|false)$")


def _pick(rng, lines, pattern):
    places = [at for at, line in enumerate(lines) if pattern.search(line)]
    return rng.choice(places) if places else None


def _drop(_rng, lines, at):
    del lines[at]


def _double(_rng, lines, at):
    lines.insert(at, re.sub(r"%\d+(?=:)", "%9999", lines[at]))


def _move(rng, lines, at):
    line = lines.pop(at)
    places = [place for place in range(max(2, at - 8), min(len(lines), at + 8)) if lines[place].startswith("    ")]
    lines.insert(rng.choice(places), line)


def _retarget(rng, lines, at):
    types = dict(pair for line in lines[:at] for pair in _TYPED_VAR.findall(line))
    target = rng.choice(_VAR.findall(lines[at].rpartition(" = ")[2]))
    alike = [var for var, ty in types.items() if ty == types.get(target) and var != target]
    if alike:
        lines[at] = re.sub(rf"{target}\b", rng.choice(alike[-4:]), lines[at])


def _flip_mark(rng, lines, at):
    mark = rng.choice(list(_MARK.finditer(lines[at])))
    other = "[borrow]" if mark[1] == "own" else "[own]"
    lines[at] = lines[at][: mark.start()] + other + lines[at][mark.end() :]


def _swap_arms(_rng, lines, at):
    lines[at] = _BRANCH.sub(r"\1\3 : \2", lines[at])


def _flip_truth(_rng, lines, at):
    lines[at] = _TRUTH.sub(lambda found: "= false" if found[1] == "true" else "= true", lines[at])


_EDITS = (
    (_RC_OP, _drop),
    (_RC_OP, _double),
    (_RC_OP, _move),
    (_RC_OP, _move),
    (_RC_OP, _retarget),
    (_HANDS_OVER, _retarget),
    (_MARK, _flip_mark),
    (_BRANCH, _swap_arms),
    (_TRUTH, _flip_truth),
)


def mutant(rng, texts):
    """The position of one of the functions, and a changed text for it. Some have two edits, which may cancel out."""
    while True:
        (position,) = rng.choices(range(len(texts)), [len(text) for text in texts])
        lines = texts[position].splitlines()
        for _ in range(rng.choice([1, 1, 1, 2])):
            pattern, edit = rng.choice(_EDITS)
            at = _pick(rng, lines, pattern)
            if at is not None:
                edit(rng, lines, at)
        changed = "\n".join([*lines, ""])
        if changed != texts[position]:
            return position, changed
