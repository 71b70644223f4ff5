"""What the names at the top of one module mean."""

from typing import TypeVar

from msgspec import Struct

from arctui.ori.builtin.syntax import tree

T = TypeVar("T")


class LibraryFunction(Struct, frozen=True):
    """A function of the standard library, which the type checker expands where it is called."""

    name: str
    arity: int


class Namespace(Struct):
    """Keys are names as the module writes them, such as `alias.name`. Declarations have their program-wide names."""

    functions: dict[str, tree.FunctionDecl | LibraryFunction] = {}
    constants: dict[str, tree.Let] = {}
    types: dict[str, tree.TypeDecl] = {}
    traits: dict[str, tree.TraitDecl] = {}
    aliases: dict[str, str] = {}
    """The path that each alias of a module stands for."""

    def __contains__(self, name: str) -> bool:
        return name in self.functions or name in self.constants or name in self.types or name in self.traits

    def names(self) -> list[str]:
        return [*self.functions, *self.constants, *self.types, *self.traits]

    def take(self, other: "Namespace", name: str, local_name: str) -> None:
        """Give `local_name` each meaning that `name` has in another namespace."""

        def copy(source: dict[str, T], target: dict[str, T]) -> None:
            if name in source:
                target[local_name] = source[name]

        copy(other.functions, self.functions)
        copy(other.constants, self.constants)
        copy(other.types, self.types)
        copy(other.traits, self.traits)
