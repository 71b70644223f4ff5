"""Programs of several modules: what their names mean, and which file each error and finding points into."""

import re

import pytest

from arctui.engines.protocol import Options
from arctui.ori.builtin import engine as builtin
from arctui.ori.builtin.modules import loading
from arctui.ori.dialect.names import declaration
from arctui.support.job import Job
from arctui.targets.target import Target
from tests.ori.builtin.test_engine import run_everywhere

LIBRARY = """\
#derive(Debug)
pub type Point = { x: int, name: str }
pub type Shape = Circle(radius: int) | Dot;
pub type Box<T> = { item: T }
type Secret = { n: int }
pub let $limit = 7;
let $own = 2;
pub trait Named { @name (self) -> str; @greeting (self) -> str = `{hello()} {self.name()}`; }
impl Point { @origin () -> Point = Point { x: 0, name: "a name long enough for the heap" }; @next (self) -> int = self.x + hidden(); }
extend int { @twice (self) -> int = self * 2; }
@hello () -> str = "hello";
@hidden () -> int = 5;
pub @total (n: int = $own + hidden()) -> int = n.twice() + $limit;
pub @same<T> (value: T) -> T = value;
pub @adder (n: int) -> (int) -> int = x -> x + n;
pub @dot () -> Shape = Dot;
pub @secret () -> Secret = Secret { n: 3 };
@main () -> int = 9;
@broken tests _ () -> void = undefined();
"""


def engine():
    return builtin.BuiltinEngine(Options(), "")


@pytest.fixture
def program(write):
    def write_program(head, expression="0", **modules):
        for name, text in {"lib": LIBRARY, **modules}.items():
            write(f"{name}.ori", text)
        return write("main.ori", f"{head}\n@main () -> void = print(msg: ({expression}).debug());\n")

    return write_program


@pytest.mark.parametrize(
    ("head", "expression", "shown"),
    [
        ('use "./lib" { total, same as id, adder };', '(total(n: 1), id(value: "a"), adder(n: 1)(2))', '(9, "a", 3)'),
        ('use "./lib" { total }\n@hidden () -> int = 100;\nlet $own = 50;', "(total(), hidden())", "(21, 100)"),
        ('use "./lib" { total }\n@total () -> int = 1;', "total()", "1"),
        ('use "./lib" { total }', "{ let total = 4; total }", "4"),
        ('use "./lib" { ::hidden, ::main as other, $limit, ::$own }', "(hidden(), other(), $limit, $own)", "(5, 9, 7, 2)"),
        ('use "./lib.ori" { total }', "[1].map(transform: total)", "[9]"),
        ('use "./lib" { Point as P }', '(P { x: 1, name: "n" }, P.origin().next())', '(Point { x: 1, name: "n" }, 5)'),
        ('use "./lib" { Shape }', "match Circle(radius: 2) { Dot -> 0, Circle(r) -> r }", "2"),
        ('use "./lib" { dot, secret }', "(match dot() { Circle(r) -> r, Dot -> 1 }, secret().n)", "(1, 3)"),
        ('use "./lib" { Shape }\n@f () -> Shape = Circle(radius: 1);', "f()", "Circle(1)"),
        ('use "./lib" { secret }\ntype Secret = { s: str }', '(secret(), Secret { s: "" })', '(Secret { n: 3 }, Secret { s: "" })'),
        ('use "./lib" { Named as N }\nimpl N for bool { @name (self) -> str = "b"; }', "true.greeting()", '"hello b"'),
        ('use "./lib" { total }\nextend int { @twice (self) -> int = 0; }', "(total(n: 1), 1.twice())", "(9, 0)"),
        ('use "./lib" as l', "{ let f = l.total; (f(1), l.total(n: 2), l.limit) }", "(9, 11, 7)"),
        ('use "./lib" as l', "{ let l = [1]; l.len() }", "1"),
        ('use "./lib" as l', "{ let b: l.Box<int> = l.Box { item: l.Point.origin().x }; match b { l.Box { item } -> item } }", "0"),
        ('use "./lib" as l', "[l.Dot, l.Shape.Circle(radius: 2)].map(transform: s -> match s { l.Dot -> 0, l.Shape.Circle(r) -> r })", "[0, 2]"),
        ("use std.testing as t\nuse std.prelude { len as size }", "(t.assert(cond: true), size(collection: [1]))", "((), 1)"),
    ],
)  # fmt: skip
def test_what_names_mean(program, head, expression, shown):
    assert run_everywhere(program(head, expression), native=False).stdout == shown + "\n"


def test_a_variant_that_was_not_imported_is_no_variable(program):
    path = program('use "./lib" { dot }', "match dot() { Dot -> 1 }")
    assert "does not cover" in engine().capture(path, Job()).errors


def test_namesakes_stay_apart_on_every_executor(program, write):
    text = 'type T = {{ n: {ty} }}\ntrait Tag {{ @tag (self) -> str; }}\nimpl Tag for int {{ @tag (self) -> str = "{tag}"; }}\n'
    text += "pub @name () -> str = `{{T {{ n: {value} }}.n}} {{1.tag()}} and enough text for the heap`;"
    write("one/util.ori", text.format(ty="int", tag="one", value="1"))
    write("two/util/mod.ori", text.format(ty="[str]", tag="two", value='["x"]'))
    path = program(
        'use "./one/util" { name as a }\nuse "./two/util" { name as b }\n@name () -> int = 3;', "(a(), b(), name())"
    )
    assert run_everywhere(path).stdout.replace(" and enough text for the heap", "") == '("1 one", "[x] two", 3)\n'
    names = {history.name for history in engine().capture(path, Job()).functions}
    assert {"name", "util.name", "util_2.name"} <= names


def test_reexports_chain_and_a_module_is_loaded_once(program):
    path = program(
        'use "./top" { sum, Shape }\nuse "./lib" { dot }',
        "{ let s: Shape = dot(); sum(n: 0) }",
        middle='pub use "./lib" { total as sum, Shape }',
        top='pub use "./middle" { sum, Shape }',
    )
    assert run_everywhere(path, native=False).stdout == "7\n"


def test_one_modules_error_type_leaves_the_standard_one_to_others(program):
    other = 'pub @fail () -> str = Error { message: "standard" }.message;'
    path = program(
        'use "./other" { fail }\ntype Error = { code: int }', "(fail(), Error { code: 1 }.code)", other=other
    )
    assert run_everywhere(path, native=False).stdout == '("standard", 1)\n'


@pytest.mark.parametrize(
    ("name", "is_allowed"), [("_test/a.test.ori", True), ("_test/a.ori", False), ("tests/a.test.ori", False)]
)
def test_only_a_test_module_sees_private_items(write, name, is_allowed):
    write("lib.ori", LIBRARY)
    assert engine().capture(write(name, 'use "../lib" { hidden }'), Job()).failed != is_allowed


@pytest.mark.parametrize(
    ("head", "other", "place", "reason"),
    [
        ('use "./lib" { hidden }', "", "main.ori:1", "`hidden` is private in `./lib`"),
        ('use "./lib" { Secret }', "", "main.ori:1", "is private"),
        ('use "./lib" { ::broken }', "", "main.ori:1", "`./lib` has no `broken`"),
        ('use "./lib" as l\n@f () -> int = l.hidden();', "", "main.ori:2", "has no public `hidden`"),
        ('use "./lib" { total }\n@f () -> int = same(value: 1);', "", "main.ori:2", "`same` is not defined"),
        ('use "./lib" { total }\n@f (p: Point) -> int = 1;', "", "main.ori:2", "there is no type `Point`"),
        ('use "./lib" { total }\n@f () -> int = 1.twice();', "", "main.ori:2", "a method `twice`"),
        ('use "./other" { total }', 'use "./lib" { total }', "main.ori:1", "has no `total`"),
        ('use "./gone" { f }', "", "main.ori:1", "cannot find `./gone`"),
        ('use "" { f }', "", "main.ori:1", "not the path of a module"),
        ('use "./other" { f }', b"\0" * 99, "main.ori:1", "not UTF-8"),
        ("use std.testing { assert_near }", "", "main.ori:1", "does not support `assert_near`"),
        ('use "./other" { f }', '\n\nuse "./gone" { f }', "other.ori:3", "cannot find `./gone`"),
        ('use "./other" { f }', '\nuse "./main" { g }', "other.ori:2", r"import each other: \S+main.ori -> \S+other.ori -> \S+main"),
        ('use "./other" { f }', "\npub @f () -> int = ;", "other.ori:2", "expected an expression"),
        ('use "./other" { f }\nuse "./lib" as l', '\n\npub @f () -> int = "s";', "other.ori:3", r'expected `int`(?s:.*)3 \| pub @f'),
        ('use "./other" { f }\n@g () -> int = 1;', "pub @f () -> int = g();", "other.ori:1", "`g` is not defined"),
    ],
)  # fmt: skip
def test_an_error_names_its_file_line_and_reason(program, head, other, place, reason):
    captured = engine().capture(program(head, other=other), Job())
    file, line = captured.error_location
    assert f"{file.name}:{line}" == place
    assert f"--> {file}:{line}:" in captured.errors
    assert re.search(reason, captured.errors)


def test_the_size_limit_is_on_all_files_together(program, monkeypatch):
    monkeypatch.setattr(loading, "MAX_SOURCE", len(LIBRARY) + 10)
    assert "larger than" in engine().capture(program('use "./lib" as l'), Job()).errors


def test_each_function_has_the_lines_of_its_own_file(program):
    captured = engine().capture(program('use "./lib" { total, $limit }\n@f () -> int = $limit;', "total()"), Job())
    places = {}
    for name, listing in captured.at().items():
        path, text = captured.source_behind(listing)
        assert path == listing.file
        places[name] = text == LIBRARY, {listing.file_line(row) for row in range(len(listing.function.rows))}
    assert places["lib.hidden"] == (True, {12})
    assert places["__lambda_lib.adder_0"] == (True, {15})
    assert places["f"] == (False, {2})
    assert places["main"] == (False, {3})
    assert declaration(LIBRARY, "lib.hidden")[0] == 12


def test_a_finding_points_into_the_imported_file_even_once_saved(cli, write, tmp_path):
    lib = write("lib.ori", "\n\npub @size (n: int) -> int = `{n} and enough text for the heap`.len();")
    path = write("main.ori", 'use "./lib" { size }\n@main () -> int = size(n: 1);')
    saved = tmp_path / "saved.json"
    cli("step", path, "--plant", "drop-release", "--save", saved, "--plain")
    for target in ([path, "--plant", "drop-release"], [saved]):
        (finding,) = cli("check", *target, "--json").json["findings"]
        assert (finding["function"], finding["file"], finding["line"]) == ("lib.size", str(lib), 3)
    text = lib.read_text()
    lib.unlink()
    (reopened,) = Target(saved, Options()).capture(Job()).programs
    assert reopened.source_behind(reopened.at()["lib.size"]) == (str(lib), text)


def test_watching_and_the_census_cache_cover_imports(cli, write):
    path = write("corpus/main.ori", 'use "../other" { f }\n@main () -> int = f();')
    write("other.ori", 'pub use "./deep" { f }')
    deep = write("deep.ori", "pub @f () -> int = 1;")
    assert deep in Target(path, Options()).inputs()
    assert not cli("census", path.parent, "--json").json["buckets"].get("build-failed")
    deep.write_text('pub @f () -> int = "s";')
    assert cli("census", path.parent, "--json").json["buckets"]["build-failed"]
