"""The checked heap. It never reuses an object, so every misuse is seen where it happens."""

from typing import TypeVar, assert_never

from arctui.ir.rules import INLINE_STRING_BYTES
from arctui.machine.comparing import as_key
from arctui.machine.endings import Ending
from arctui.machine.errors import Halt, past_limit, unsupported
from arctui.machine.history import HeapEvent, HeapHistory, Site
from arctui.machine.objects import (
    Allocation,
    BoxObj,
    ClosureObj,
    Container,
    CutObj,
    IteratorObj,
    ListObj,
    MapObj,
    Obj,
    SetObj,
    StrObj,
    Value,
    ValueRecord,
    objects_in,
    record,
)
from arctui.machine.plain import MAX_OUTPUT, MAX_SIZE, Char, Opaque, Plain, PlainList, PlainMap, PlainSet, Record

MAX_OBJECTS = 2_000_000
_UNCOUNTED_ID = -1

_Obj = TypeVar("_Obj", bound=Obj)
_Container = TypeVar("_Container", bound=ListObj | MapObj | SetObj)


class HeapFault(Halt):
    def __init__(self, ending: Ending, message: str, culprit: Obj) -> None:
        super().__init__(ending, message)
        self.culprit = culprit


def _stamp(obj: Allocation, number: int, born: Site, latent: bool, size: int) -> None:
    obj.id = number
    obj.count = 1
    obj.born = born
    obj.ended = None
    obj.heir = False
    obj.latent = latent
    obj.size = size


class Heap:
    def __init__(self, *, counting: bool = True, history: HeapHistory | None = None, fuel: int = 2**62) -> None:
        """With `counting` off, as before RC insertion, nothing is ever freed or changed in place."""
        self.counting = counting
        self.history = history
        self._keeps_past = history is not None
        """Freed objects and old contents stay, for a replay. A history that is set later gets only the events."""
        self.fuel = fuel
        """How much more work builtins may do."""
        self.live: dict[int, Obj] = {}
        self.site: Site = ("", 0)
        self.now = 0
        self.allocations = 0
        self.rc_ops = 0
        self.output: list[tuple[int, str, Site]] = []
        self.panic_message = ""
        self.handles: list[list[tuple[int, Obj]]] = []
        """In a recorded run: each object's handles, with the step that made each."""
        self._size = 0
        self._printed = 0
        self._empty_string = StrObj("")
        _stamp(self._empty_string, _UNCOUNTED_ID, self.site, True, 0)
        self.empty_list = ListObj([])
        """Has no count, as the runtime's null list has none."""
        _stamp(self.empty_list, _UNCOUNTED_ID, self.site, True, 0)

    def spend_fuel(self, amount: int = 1) -> None:
        self.fuel -= amount
        if self.fuel < 0:
            raise past_limit("a builtin worked past the step limit; raise --max-steps if the program needs more")

    def print(self, text: str) -> None:
        self._printed += len(text)
        if self._printed > MAX_OUTPUT:
            raise past_limit("the program printed more than 16 MiB")
        self.output.append((self.now, text, self.site))

    # Making objects

    def new(self, obj: _Obj, *, latent: bool = False, size: int = 0) -> _Obj:
        _stamp(obj, self.allocations, self.site, latent, 0)
        self.allocations += 1
        if self.counting:
            self.live[obj.id] = obj
        if size:
            self.spend_fuel(size // 64)
            self.resize(obj, size)
        if len(self.live) > MAX_OBJECTS:
            raise past_limit(f"the heap passed its limit of {MAX_OBJECTS:,} objects")
        if self._keeps_past:
            self.handles.append([(self.now, obj)])
        if self.history is not None:
            self.history.begin(obj.id, obj.label, latent)
            self.history.record(self.now, HeapEvent.ALLOC, obj.id, obj.count, self.site)
        return obj

    def new_container(self, container: _Container) -> _Container:
        return self.new(container, size=container.length())

    def new_list(self, items: list[Value]) -> ListObj:
        return self.new(ListObj(items), size=len(items))

    def string(self, text: str) -> StrObj:
        if not text:
            return self._empty_string
        is_inline = len(text) <= INLINE_STRING_BYTES and len(text.encode()) <= INLINE_STRING_BYTES
        return self.new(StrObj(text), latent=is_inline, size=len(text))

    def resize(self, obj: Allocation, size: int) -> None:
        if self.counting or self._keeps_past:
            self._size += size - obj.size
        obj.size = size
        if self._size > 5 * MAX_SIZE or size > MAX_SIZE:
            raise past_limit("the heap passed its limit of size")

    # Counting

    def fault(self, ending: Ending, obj: Obj, what: str) -> HeapFault:
        if self.history is not None:
            self.history.record(self.now, HeapEvent.FAULT, obj.id, obj.count, self.site)
        return HeapFault(ending, f"object #{obj.id} ({obj.label}) is {what}", obj)

    def changed_while_shared(self, obj: Obj) -> HeapFault:
        return self.fault(Ending.SHARED_MUTATION, obj, f"changed in place while {obj.count} references can see it")

    def check(self, value: Value, verb: str = "used") -> None:
        if isinstance(value, Allocation):
            if value.count:
                return
            if value.heir:
                what = f"{verb} through an old reference after a change in place"
                raise self.fault(Ending.SHARED_MUTATION, value, what)
            raise self.fault(Ending.USE_AFTER_FREE, value, f"{verb} after it was freed")
        if type(value) is Record and value.counted:
            for obj in objects_in(value.fields):
                self.check(obj, verb)

    def retain(self, value: Value, times: int = 1) -> Value:
        if isinstance(value, Allocation):
            if self.counting and value.id >= 0:
                if not value.count:
                    self.check(value, "retained")
                value.count += times
                if self.history is not None:
                    self.history.record(self.now, HeapEvent.RETAIN, value.id, value.count, self.site)
        elif type(value) is Record and value.counted:
            for obj in objects_in(value.fields):
                self.retain(obj, times)
        return value

    def release(self, value: Value) -> None:
        if not self.counting:
            return
        pending = [value]
        while pending:
            held = pending.pop()
            if type(held) is Record:
                if held.counted:
                    pending += held.fields[::-1]
            elif isinstance(held, Allocation) and held.id >= 0:
                if not held.count:
                    raise self.fault(Ending.DOUBLE_FREE, held, "released after its last reference was given up")
                held.count -= 1
                if not held.count:
                    self.discard(held)
                    if type(held) is not StrObj:
                        pending += reversed(held.children())
                elif self.history is not None:
                    self.history.record(self.now, HeapEvent.RELEASE, held.id, held.count, self.site)

    def discard(self, obj: Obj) -> None:
        """Free an object without releasing what it holds."""
        obj.count = 0
        obj.ended = self.site
        self.live.pop(obj.id, None)
        if not self._keeps_past:
            self._size -= obj.size
        if self.history is not None:
            self.history.record(self.now, HeapEvent.FREE, obj.id, 0, self.site)

    def is_unique(self, value: Value) -> bool:
        return self.counting and isinstance(value, Allocation) and value.count == 1 and value.id >= 0

    # Changing in place

    def succeed(self, old: _Obj, new: _Obj) -> _Obj:
        """Make `new` the handle to a unique allocation that is changing. Any use of the old one is then an alarm."""
        _stamp(new, old.id, old.born, old.latent, old.size)
        self.live[old.id] = new
        old.count = 0
        old.heir = True
        old.ended = self.site
        if self._keeps_past:
            self.handles[old.id].append((self.now, new))
            if isinstance(old, Container):
                old.keep_only_preview()
        if self.history is not None:
            self.history.record(self.now, HeapEvent.MUTATE, new.id, new.count, self.site)
        return new

    def rewrite(self, box: BoxObj, contents: ValueRecord, *, fills_hole: bool = False) -> None:
        self.check(box, "written to")
        if self.counting and box.count > 1 and not fills_hole:
            raise self.changed_while_shared(box)
        if self._keeps_past:
            if box.past is None:
                box.past = []
            box.past.append((self.now, box.contents))
        if self.history is not None:
            self.history.record(self.now, HeapEvent.MUTATE, box.id, box.count, self.site)
        box.contents = contents

    # To and from plain values

    def plain(self, value: Value) -> Plain:
        """A copy that can be compared, hashed and printed."""
        if isinstance(value, Allocation):
            if not value.count:
                self.check(value)
            return value.text if type(value) is StrObj else self._plain_object(value)
        if type(value) is Record:
            return Record(value.kind, value.tag, tuple([self.plain(field) for field in value.fields]))
        return value

    def _plain_object(self, obj: Obj) -> Plain:
        match obj:
            case ListObj():
                return self.plain_items(obj)
            case BoxObj():
                return self.plain(obj.contents)
            case MapObj():
                return PlainMap({key: self.plain(item) for key, (_, item) in obj.entries.items()})
            case SetObj():
                return PlainSet(dict.fromkeys(obj.members))
            case StrObj() | CutObj():
                return self.text(obj)
            case ClosureObj() | IteratorObj():
                raise unsupported(f"a {obj.label} cannot be compared or printed")
            case _:
                assert_never(obj)

    def plain_items(self, whole: ListObj) -> PlainList:
        self.spend_fuel(len(whole.items) // 8)
        return tuple([self.plain(item) for item in whole.items])

    def text(self, string: StrObj | CutObj) -> str:
        self.check(string)
        if type(string) is CutObj:
            raise unsupported(f'the dump cut the literal "{string.kept}" short, and its text is needed')
        return string.text

    def key(self, value: Value) -> Plain:
        return as_key(self.plain(value))

    def adopt(self, value: Plain) -> Value:
        """Put a plain value on the heap."""
        match value:
            case int() | Char() | None:
                return value
            case str():
                return self.string(value)
            case float():
                return value
            case tuple():
                return self.new_list([self.adopt(item) for item in value])
            case Record():
                return record(value.kind, value.tag, tuple([self.adopt(field) for field in value.fields]))
            case PlainSet():
                return self.new_container(SetObj({key: self.adopt(key) for key in value.members}))
            case PlainMap():
                entries = {key: (self.adopt(key), self.adopt(item)) for key, item in value.entries.items()}
                return self.new_container(MapObj(entries))
            case Opaque():
                raise AssertionError("only the evaluator has such a value")
            case _:
                assert_never(value)
