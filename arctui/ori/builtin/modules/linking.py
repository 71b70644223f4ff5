"""Join modules into one program, in which every function and type has a name of its own."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from arctui.ir.model import SourceRange
from arctui.ori.builtin.check.types import TypeName
from arctui.ori.builtin.errors import CompileError
from arctui.ori.builtin.modules.library import library_module
from arctui.ori.builtin.modules.loading import LoadedModule
from arctui.ori.builtin.modules.namespace import Namespace
from arctui.ori.builtin.sources import SourceFile, Sources
from arctui.ori.builtin.syntax import tree

Decl = TypeVar("Decl", tree.TypeDecl, tree.FunctionDecl)


class LinkedTest(Struct, frozen=True, eq=False):
    decl: tree.TestDecl
    function: tree.FunctionDecl
    """Under its program-wide name, which differs if something else in the file has the test's."""


class LinkedProgram(Struct):
    sources: Sources
    namespaces: dict[SourceFile, Namespace] = {}
    functions: list[tree.FunctionDecl] = []
    """All that are to be compiled, the root's first."""
    types: list[tree.TypeDecl] = []
    traits: list[tree.TraitDecl] = []
    impls: list[tree.ImplDecl] = []
    tests: list[LinkedTest] = []
    """Only the root's."""

    def names_at(self, span: SourceRange) -> Namespace:
        return self.namespaces[self.sources.file_at(span)]


class _Interface(Struct):
    """What a module gives to those that import it."""

    public: Namespace
    declared: Namespace


def link(sources: Sources, modules: list[LoadedModule]) -> LinkedProgram:
    """Each module must come after those that it imports."""
    linker = _Linker(sources)
    for module in sorted(modules, key=lambda module: module.file.lines_before):
        linker.declare(module)
    for module in modules:
        linker.add_imports(module)
    return linker.program


class _Linker:
    def __init__(self, sources: Sources) -> None:
        self.program = LinkedProgram(sources)
        self._interfaces: dict[LoadedModule, _Interface] = {}
        self._module_names: set[str] = set()
        # One module's own `Error` must not take the standard one from another.
        self._type_names: set[str] = {TypeName.ERROR} if len(sources.files) > 1 else set()

    def declare(self, module: LoadedModule) -> None:
        syntax = module.syntax
        module_name = _claim(_module_name(module.file.path), self._module_names, "_")
        declared = Namespace(constants=syntax.constants, traits=syntax.traits)
        for name, decl in _by_name(syntax.types).items():
            wanted = f"{module_name}_{name}" if name in self._type_names else name
            declared.types[name] = replace(decl, name=_claim(wanted, self._type_names, "_"))
        if module.file is self.program.sources.root:
            functions = self._declare_root_functions(syntax)
        else:
            functions = self._declare_imported_functions(syntax, module_name)
        declared.functions.update(functions)
        self.program.types += declared.types.values()
        self.program.traits += syntax.traits.values()
        self.program.impls += syntax.impls
        public = Namespace(
            {name: decl for name, decl in functions.items() if decl.span in syntax.public},
            {name: decl for name, decl in declared.constants.items() if decl.span in syntax.public},
            {name: decl for name, decl in declared.types.items() if decl.span in syntax.public},
            {name: decl for name, decl in declared.traits.items() if decl.span in syntax.public},
        )
        self._interfaces[module] = _Interface(public, declared)

    def _declare_root_functions(self, syntax: tree.Module) -> dict[str, tree.FunctionDecl]:
        functions = _plain_functions(syntax)
        taken = set(functions)
        tests = {test.function.span: test for test in syntax.tests}
        for decl in syntax.functions:
            test = tests.get(decl.span)
            if test is None:
                self.program.functions.append(decl)
                continue
            function = replace(decl, name=_claim(decl.name, taken, "$"))
            self.program.tests.append(LinkedTest(test, function))
            if not test.compile_fail:
                self.program.functions.append(function)
                functions[function.name] = function
        return functions

    def _declare_imported_functions(self, syntax: tree.Module, module_name: str) -> dict[str, tree.FunctionDecl]:
        functions = {
            name: replace(decl, name=tree.qualified(module_name, name))
            for name, decl in _plain_functions(syntax).items()
        }
        self.program.functions += functions.values()
        return functions

    def add_imports(self, module: LoadedModule) -> None:
        own = self._interfaces[module]
        names = Namespace()
        for use in module.syntax.imports:
            offered = self._interface(module, use)
            if use.alias:
                names.aliases[use.alias] = use.path
                for name in offered.public.names():
                    names.take(offered.public, name, tree.qualified(use.alias, name))
            for item in use.items:
                holder = _holder(item, use, offered)
                if item.local_name not in own.declared:
                    names.take(holder, item.name, item.local_name)
                    if use.is_public:
                        own.public.take(holder, item.name, item.local_name)
        for name in own.declared.names():
            names.take(own.declared, name, name)
        self.program.namespaces[module.file] = names

    def _interface(self, module: LoadedModule, use: tree.Import) -> _Interface:
        if not use.is_relative:
            return _Interface(library_module(use), Namespace())
        imported = module.imported[use.path]
        interface = self._interfaces[imported]
        if not _is_test_of(module.file.path, imported.file.path):
            return interface
        everything = Namespace()
        for names in (interface.public, interface.declared):
            for name in names.names():
                everything.take(names, name, name)
        return _Interface(everything, interface.declared)


def _holder(item: tree.ImportItem, use: tree.Import, offered: _Interface) -> Namespace:
    if item.name in offered.public:
        return offered.public
    if item.name not in offered.declared:
        raise CompileError(f"`{use.path}` has no `{item.name}`", item.span)
    if not item.private_access:
        raise CompileError(
            f"`{item.name}` is private in `{use.path}`; mark it `pub`, or import `::{item.name}`", item.span
        )
    return offered.declared


def _is_test_of(importer: Path, imported: Path) -> bool:
    """`_test/NAME.test.ori` sees the private items of the modules in the folder above it."""
    folder = Path(os.path.realpath(importer.parent))
    is_test_file = folder.name == "_test" and importer.name.endswith(".test.ori")
    return is_test_file and folder.parent == Path(os.path.realpath(imported.parent))


def _plain_functions(syntax: tree.Module) -> dict[str, tree.FunctionDecl]:
    tests = {test.function.span for test in syntax.tests}
    return _by_name(decl for decl in syntax.functions if decl.span not in tests)


def _by_name(decls: Iterable[Decl]) -> dict[str, Decl]:
    table: dict[str, Decl] = {}
    for decl in decls:
        if decl.name in table:
            raise CompileError(f"`{decl.name}` is declared twice", decl.span)
        table[decl.name] = decl
    return table


def _module_name(path: Path) -> str:
    name = Path(os.path.abspath(path)).parent.name if path.name == "mod.ori" else path.stem
    return re.sub(r"[^A-Za-z0-9_]", "_", name)


def _claim(wanted: str, taken: set[str], separator: str) -> str:
    """The name itself if it is free, or else with a number after it."""
    name = wanted
    number = 1
    while name in taken:
        number += 1
        name = f"{wanted}{separator}{number}"
    taken.add(name)
    return name
