"""What the code at one place may use."""

import re

from msgspec import Struct
from msgspec.structs import replace

from arctui.ori.fuzzing.forms import Crosses, Form
from arctui.ori.fuzzing.types import Type


class Variable(Struct, frozen=True):
    name: str
    type: Type
    is_mutable: bool = False
    is_carried: bool = False
    """Its value may come from an earlier turn of a loop or a recursion.

    No form adds two of these together, or loops over one. So a value grows by a steady amount in each turn, where
    `s = s + s` would double it.
    """


class Scope(Struct, frozen=True):
    variables: tuple[Variable, ...] = ()
    unlocked: tuple[Form, ...] = ()
    repeats: bool = False
    """Whether a value made here may be carried round."""

    def with_variables(self, *added: Variable) -> "Scope":
        """Each hides an older one of its name."""
        names = [variable.name for variable in added]
        return replace(self, variables=(*(old for old in self.variables if old.name not in names), *added))

    def with_forms(self, forms: tuple[Form, ...]) -> "Scope":
        return replace(self, unlocked=(*self.unlocked, *forms))

    def of_type(self, ty: Type) -> list[Variable]:
        return [variable for variable in self.variables if variable.type == ty]

    def mentions_carried(self, text: str) -> bool:
        words = re.findall(r"\w+", text)
        return any(variable.is_carried and variable.name in words for variable in self.variables)

    def steady(self) -> "Scope":
        return replace(self, variables=tuple(variable for variable in self.variables if not variable.is_carried))

    def read_only(self) -> "Scope":
        return replace(self, variables=tuple(replace(variable, is_mutable=False) for variable in self.variables))

    def carrying(self, chosen: list[Variable]) -> "Scope":
        """For a loop's body, which assigns only to these, and to what an outer loop carries."""
        variables = []
        for variable in self.variables:
            is_carried = variable.is_carried or variable in chosen
            variables.append(replace(variable, is_carried=is_carried, is_mutable=variable.is_mutable and is_carried))
        return replace(self, variables=tuple(variables), repeats=True)

    def in_loop(self) -> "Scope":
        return replace(self, unlocked=tuple(form for form in self.unlocked if form.crosses is not Crosses.BLOCKS))

    def in_closure(self) -> "Scope":
        unlocked = tuple(form for form in self.unlocked if form.crosses is Crosses.CLOSURES)
        return replace(self.read_only(), unlocked=unlocked)
