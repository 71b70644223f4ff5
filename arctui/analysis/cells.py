"""A cell: what the checker knows of one value on one path. docs/ownership.md defines the words.

Facts are string enums because states are hashed at every join, and any other enum hashes slowly.
"""

from collections.abc import Hashable, Iterator
from enum import StrEnum, auto
from itertools import count

from msgspec import Struct
from msgspec.structs import replace

from arctui.analysis.postings import Posting
from arctui.ir.types import TypeKind, VarType
from arctui.ir.vocabulary import NO_TAG

VIEW = -1
"""The field of a link through which a child is kept alive but cannot be moved out."""
UNSEEN_PAYLOAD = 1 << 30
"""The field that stands for those of a variant whose layout is unknown."""
NO_HOLE = -1
LOST_HOLE = -2
"""A value inside this one has a hole, and no name by which to fill it."""
_MAX_VISITS = 400
_MAX_DEPTH = 32


class TooTangled(Exception):
    """A value sits inside more containers, or takes more forms in one block, than the checker will follow."""


class Storage(StrEnum):
    BOXED = auto()
    """It has a count of its own."""
    INLINE = auto()
    """It has none, so a reference to it is a reference to each of its fields."""


class Duty(StrEnum):
    """What the function must do with its references."""

    EXACT = auto()
    """Give each up once."""
    EXCUSED = auto()
    """Give each up at most once: an unknown callee has seen the value, and may have taken one."""
    UNCONSTRAINED = auto()
    """Anything: the value needs no RC ops, or nothing can be known of it."""
    ESCAPED = auto()
    """Anything, and an unknown callee has seen it, so even widening cannot hold it to an exact count."""


_UNCONSTRAINED = frozenset({Duty.UNCONSTRAINED, Duty.ESCAPED})


class Keeper(StrEnum):
    """Who keeps a value alive."""

    FUNCTION = auto()
    """Only the references that the state shows."""
    OUTSIDE = auto()
    """Someone else as well, such as the caller who lends it."""


class Payload(StrEnum):
    """What is known of a variant's payload, where its type does not say."""

    UNSEEN = auto()
    MAYBE_EMPTY = auto()
    """A tag test left a variant that may have none, and so may need no release."""
    MAYBE_BARE = auto()
    """A test showed a constructor of unknown layout, whose values may have no cell at all."""
    COUNTED = auto()
    """A projection showed that it carries a reference."""


class Sharing(StrEnum):
    """Whether a value has references that the state does not show."""

    UNKNOWN = auto()
    ALONE = auto()
    """It has none: it is new, or `IsShared` denied it, and it has not been passed or stored since."""
    ELSEWHERE = auto()
    """`IsShared` said that it has."""
    ASKED = auto()
    """`IsShared` may have said either, and the path has not shown which."""


class Footprint(StrEnum):
    HEAP = auto()
    NONE = auto()
    """The value happens to own no heap memory, so a fault on it is latent."""


class Cell(Struct, eq=False):
    var: int
    """The name that messages give it."""
    ty: VarType
    born: int
    last: int
    """The row that last changed `own`, or else `born`."""
    own: int
    """The references that the function holds directly. Negative for a field that was moved out of its parent."""
    storage: Storage = Storage.BOXED
    duty: Duty = Duty.EXACT
    keeper: Keeper = Keeper.FUNCTION
    tag: int = NO_TAG
    payload: Payload = Payload.UNSEEN
    sharing: Sharing = Sharing.UNKNOWN
    footprint: Footprint = Footprint.HEAP
    param: int | None = None
    """Its position, if it came in as a borrowed parameter."""
    hole: int = NO_HOLE
    """The field that holds a placeholder with no reference."""
    ledger: Posting | None = None
    lenders_ledger: Posting | None = None
    """Its counts so far, and those of the value that it is a view of. They are kept only to explain a fault."""
    parents: list[tuple["Cell", int]] = []
    """Each cell that contains it, with the field that it is in, or `VIEW`."""
    fields: dict[int, "Cell"] = {}

    def facts(self) -> Hashable:
        """All that decides how it behaves, apart from its links. The other fields only word a finding."""
        knowledge = self.tag, self.payload, self.sharing, self.hole
        return self.own, self.storage, self.duty, self.keeper, self.footprint, knowledge

    def unlinked_copy(self) -> "Cell":
        return replace(self, parents=[], fields={})

    @property
    def is_inline(self) -> bool:
        return self.storage is Storage.INLINE

    @property
    def is_unconstrained(self) -> bool:
        return self.duty in _UNCONSTRAINED

    @property
    def is_kept_outside(self) -> bool:
        return self.keeper is Keeper.OUTSIDE

    @property
    def is_latent(self) -> bool:
        return self.footprint is Footprint.NONE

    @property
    def is_untouched(self) -> bool:
        return self.last == self.born

    def excuse(self) -> None:
        self.duty = Duty.ESCAPED if self.is_unconstrained else Duty.EXCUSED

    def unconstrain(self) -> None:
        if not self.is_unconstrained:
            self.duty = Duty.ESCAPED if self.duty is Duty.EXCUSED else Duty.UNCONSTRAINED

    def constrain(self) -> None:
        if self.is_unconstrained:
            self.duty = Duty.EXCUSED if self.duty is Duty.ESCAPED else Duty.EXACT

    def expose(self) -> None:
        """Whoever is given it may keep a reference."""
        if self.sharing is Sharing.ALONE:
            self.sharing = Sharing.UNKNOWN

    def is_surely_shared(self) -> bool:
        held = self.held()
        if held == 1 and self.ty.kind is TypeKind.OBJECT:
            return self._is_lent(0)
        return held > 1 or (held > 0 and self.is_kept_outside)

    def lent_param(self) -> int | None:
        """The position of the borrowed parameter that it is, or is part of."""
        if self.param is not None or not self.parents:
            return self.param
        return self.ancestors()[-1].param

    def link(self, parent: "Cell", field: int = VIEW) -> None:
        self.parents.append((parent, field))
        if field != VIEW:
            parent.fields[field] = self

    def unlink(self, parent: "Cell", field: int) -> None:
        self.parents.remove((parent, field))
        parent.fields.pop(field, None)

    def detach(self) -> None:
        """Unlink it from every parent."""
        for parent, field in list(self.parents):
            self.unlink(parent, field)

    def ancestors(self) -> list["Cell"]:
        """Nearest first."""
        found = [self]
        for cell in found:
            for parent, _ in cell.parents:
                if parent not in found:
                    found.append(parent)
            if len(found) > _MAX_VISITS:
                raise TooTangled
        return found[1:]

    def held(self) -> int:
        """How many references to it the function could give up: its own, and those that it could move out."""
        return self._held(count(1)) if self.parents else self.own

    def _held(self, visits: Iterator[int]) -> int:
        if self.parents and next(visits) > _MAX_VISITS:
            raise TooTangled
        held = self.own
        for parent, field in self.parents:
            if field != VIEW:
                through_parent = parent._held(visits)
                if parent.is_inline or through_parent <= 0:
                    held += through_parent
                elif not parent._is_lent(0):
                    # However many refer to a box, the box has one reference to its field.
                    held += 1
        return held

    def is_alive(self, depth: int = 0) -> bool:
        return self.is_unconstrained or self.is_kept_outside or self.held() > 0 or self._is_lent(depth)

    def _is_lent(self, depth: int) -> bool:
        """Whether it is alive through a reference that the function could not give up."""
        if depth > _MAX_DEPTH:
            raise TooTangled
        if self.is_unconstrained or self.is_kept_outside:
            return True
        for parent, field in self.parents:
            lends = parent.is_alive(depth + 1) if field == VIEW else parent._is_lent(depth + 1)
            if lends:
                return True
        return False

    def last_touched(self) -> int:
        """The row that last changed what keeps it alive."""
        if not self.is_untouched:
            moved_in = self.own == 0 and any(parent.born == self.last for parent, _ in self.parents)
            if not moved_in:
                return self.last
        for ancestor in reversed(self.ancestors()):
            if not ancestor.is_untouched:
                return ancestor.last
        return self.last
