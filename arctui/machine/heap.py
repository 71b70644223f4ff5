"""The checked heap. It never reuses an object, so every misuse is seen where it happens."""

from collections.abc import Iterable, Iterator
from itertools import islice

from arctui.ir.rules import INLINE_STRING_BYTES
from arctui.machine.history import ALLOC, FAULT, FREE, MUTATE, RELEASE, RETAIN, HeapHistory, Life, Site
from arctui.machine.plain import MAX_OUTPUT, MAX_SIZE, Halt, Map, Record, Set, Value, as_key, kind_of

MAX_OBJECTS = 2_000_000
PREVIEW = 6


class Obj:
    """A counted allocation.

    `data` by kind: str, the text; cut, the text that the dump kept; list, a list; map, a dict from
    plain key to (key, value); set, a dict from plain key to member; box, a Record; closure, a
    function's name and its captures; iterator, a Cursor.
    """

    __slots__ = ("born", "count", "data", "ended", "heir", "id", "kind", "latent", "past", "size")

    def __init__(self, id: int, kind: str, data: Value, born: Site, latent: bool) -> None:
        self.id, self.kind, self.data, self.born, self.latent = id, kind, data, born, latent
        self.count, self.size = 1, 0
        self.ended: Site | None = None
        self.heir = False
        """The allocation lives on under a newer handle, having been changed in place."""
        self.past: list[tuple[int, Record]] | None = None
        """In a recorded run: what a box held until each step that changed it."""

    def children(self) -> Iterable[Value]:
        data = self.data
        match self.kind:
            case "list":
                return list(data)
            case "map":
                return [part for entry in data.values() for part in entry]
            case "set":
                return list(data.values())
            case "box":
                return list(data.fields)
            case "closure":
                return list(data[1])
            case "iterator":
                return list(data.holdings())
        return ()


def is_counted(value: Value) -> bool:
    return type(value) is Obj or (type(value) is Record and value.counted)


def record(name: str, tag: int, fields: tuple[Value, ...]) -> Record:
    return Record(name, tag, fields, any(map(is_counted, fields)))


def runtime_kind(value: Value) -> str:
    if type(value) is Obj:
        return "str" if value.kind == "cut" else value.data.name if value.kind == "box" else value.kind
    return kind_of(value)


def objects_in(values: Iterable[Value]) -> Iterator[Obj]:
    """The objects that values hold directly, looking through inline records."""
    pending = list(values)[::-1]
    while pending:
        value = pending.pop()
        if type(value) is Obj:
            yield value
        elif type(value) is Record and value.counted:
            pending += value.fields[::-1]


def reachable(values: Iterable[Value]) -> dict[int, Obj]:
    found: dict[int, Obj] = {}
    pending = list(objects_in(values))
    while pending:
        if (obj := pending.pop()).id not in found and not obj.heir:
            found[obj.id] = obj
            pending += objects_in(obj.children())
    return found


class Heap:
    def __init__(self, *, counting: bool = True, history: HeapHistory | None = None, fuel: int = 2**62) -> None:
        """With `counting` off, as before RC insertion, nothing is ever freed or changed in place."""
        self.counting, self.history = counting, history
        self.fuel = fuel
        """How much more work builtins may do."""
        self.live: dict[int, Obj] = {}
        self.site: Site = ("", 0)
        self.now = self.allocations = self.rc_ops = self._size = self._printed = 0
        self.output: list[tuple[int, str, Site]] = []
        self.panic_message = ""
        self.handles: list[list[tuple[int, Obj]]] = []
        """In a recorded run: each object's handles, with the step that made each."""
        self.empty_string = Obj(-1, "str", "", self.site, True)

    def spend_fuel(self, amount: int = 1) -> None:
        self.fuel -= amount
        if self.fuel < 0:
            raise Halt("limit", "a builtin worked past the step limit; raise --max-steps if the program needs more")

    def print(self, text: str) -> None:
        self._printed += len(text)
        if self._printed > MAX_OUTPUT:
            raise Halt("limit", "the program printed more than 16 MiB")
        self.output.append((self.now, text, self.site))

    def _log(self, kind: int, obj: Obj) -> None:
        if self.history is not None and obj.id >= 0:
            self.history.record(self.now, kind, obj.id, obj.count, self.site)

    def new(self, kind: str, data: Value, *, latent: bool = False) -> Obj:
        obj = Obj(self.allocations, kind, data, self.site, latent)
        self.allocations += 1
        if self.counting:
            self.live[obj.id] = obj
        if kind in ("str", "list", "map", "set"):
            self.spend_fuel(len(data) // 64)
            self.resize(obj)
        if len(self.live) > MAX_OBJECTS:
            raise Halt("limit", f"the heap passed its limit of {MAX_OBJECTS:,} objects")
        if self.history is not None:
            self.history.lives.append(Life(kind, latent))
            self.handles.append([(self.now, obj)])
            self._log(ALLOC, obj)
        return obj

    def resize(self, obj: Obj) -> None:
        growth, obj.size = len(obj.data) - obj.size, len(obj.data)
        self._size += growth * (self.counting or self.history is not None)
        if self._size > 5 * MAX_SIZE or obj.size > MAX_SIZE:
            raise Halt("limit", "the heap passed its limit of size")

    def string(self, text: str) -> Obj:
        if not text:
            return self.empty_string
        return self.new(
            "str", text, latent=len(text) <= INLINE_STRING_BYTES and len(text.encode()) <= INLINE_STRING_BYTES
        )

    def fault(self, outcome: str, obj: Obj, what: str) -> Halt:
        self._log(FAULT, obj)
        return Halt(outcome, f"object #{obj.id} ({obj.kind}) is {what}", obj)

    def check(self, value: Value, verb: str = "used") -> None:
        if type(value) is Obj:
            if not value.count:
                if value.heir:
                    raise self.fault(
                        "shared-mutation", value, f"{verb} through an old reference after a change in place"
                    )
                raise self.fault("use-after-free", value, f"{verb} after it was freed")
        elif type(value) is Record and value.counted:
            for obj in objects_in(value.fields):
                self.check(obj, verb)

    def retain(self, value: Value, times: int = 1) -> Value:
        if type(value) is Obj:
            if self.counting and value.id >= 0:
                if not value.count:
                    self.check(value, "retained")
                value.count += times
                if self.history is not None:
                    self._log(RETAIN, value)
        elif type(value) is Record and value.counted:
            for obj in objects_in(value.fields):
                self.retain(obj, times)
        return value

    def release(self, value: Value) -> None:
        if not self.counting or not is_counted(value):
            return
        pending = [value]
        while pending:
            obj = pending.pop()
            if type(obj) is Record:
                pending += obj.fields[::-1] if obj.counted else ()
            elif type(obj) is Obj and obj.id >= 0:
                if not obj.count:
                    raise self.fault("double-free", obj, "released after its last reference was given up")
                obj.count -= 1
                if obj.count:
                    self._log(RELEASE, obj)
                else:
                    self.discard(obj)
                    if obj.kind != "str":
                        pending += reversed(list(obj.children()))

    def discard(self, obj: Obj) -> None:
        """Free an object without releasing what it holds."""
        obj.count, obj.ended = 0, self.site
        self.live.pop(obj.id, None)
        self._size -= obj.size * (self.history is None)
        self._log(FREE, obj)

    def is_unique(self, value: Value) -> bool:
        return self.counting and type(value) is Obj and value.count == 1 and value.id >= 0

    def succeed(self, old: Obj) -> Obj:
        """A new handle to a unique allocation that is about to change. Any use of the old one is then an alarm."""
        new = Obj(old.id, old.kind, old.data, old.born, old.latent)
        self.live[old.id], new.size = new, old.size
        old.count, old.heir, old.ended = 0, True, self.site
        if self.history is not None:
            self.handles[old.id].append((self.now, new))
            if old.kind == "list":
                old.data = old.data[:PREVIEW]
            elif old.kind in ("map", "set"):
                old.data = dict(islice(old.data.items(), PREVIEW))
            self._log(MUTATE, new)
        return new

    def rewrite(self, box: Obj, contents: Record) -> None:
        self.check(box, "written to")
        if self.counting and box.count > 1:
            raise self.fault("shared-mutation", box, f"changed in place while {box.count} references can see it")
        if self.history is not None:
            box.past = box.past or []
            box.past.append((self.now, box.data))
            self._log(MUTATE, box)
        box.data = contents

    def plain(self, value: Value) -> Value:
        """A copy that can be compared, hashed and printed."""
        if type(value) is Record and value.counted:
            return Record(value.name, value.tag, tuple([self.plain(field) for field in value.fields]))
        if type(value) is not Obj:
            return value
        if not value.count:
            self.check(value)
        match value.kind:
            case "str":
                return value.data
            case "list":
                self.spend_fuel(len(value.data) // 8)
                return tuple([self.plain(item) for item in value.data])
            case "box":
                return self.plain(value.data)
            case "map":
                return Map({key: self.plain(item) for key, (_, item) in value.data.items()})
            case "set":
                return Set(dict.fromkeys(value.data))
            case "cut":
                raise Halt("unsupported", f'the dump cut the literal "{value.data}" short, and its text is needed')
        raise Halt("unsupported", f"a {value.kind} cannot be compared or printed")

    def key(self, value: Value) -> Value:
        return as_key(self.plain(value))

    def adopt(self, value: Value) -> Value:
        """Put a plain value on the heap."""
        if type(value) is str:
            return self.string(value)
        if type(value) is tuple:
            return self.new("list", [self.adopt(item) for item in value])
        if type(value) is Record:
            return record(value.name, value.tag, tuple([self.adopt(field) for field in value.fields]))
        if type(value) is Set:
            return self.new("set", {key: self.adopt(key) for key in value})
        if type(value) is Map:
            return self.new("map", {key: (self.adopt(key), self.adopt(item)) for key, item in value.items()})
        return value
