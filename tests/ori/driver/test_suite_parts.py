"""What the test runner's driver reads from a source."""

import pytest

from arctui.ori.declared_tests import read_declarations
from arctui.ori.driver.panic_words import unworded
from arctui.ori.driver.suite_subset import subset_of

SOURCE = """\
@test_plain () -> void = print(msg: "@quoted tests _ // no comment");
// @commented tests _ () -> void = ();
impl Box {
    @test_method (self) -> int = 1;
}
#skip("a ) in its words")
#[compile_fail("no")]
pub @late tests @f () -> void = ();
#fail("no") @same_line tests _ () -> void = ();
"""


def test_declarations_come_in_the_runners_order():
    assert [(test.name, test.line, test.skipped, test.must_fail) for test in read_declarations(SOURCE)] == [
        ("late", 8, True, False),
        ("test_plain", 1, False, False),
        ("same_line", 9, False, True),
    ]


@pytest.mark.parametrize(
    ("argument", "message", "without_words"),
    [
        ('"no"', "no", "explicit panic"),
        ('"no"', "not so", ""),
        ("`got {n} of {m}`", "got 1 of 2", "explicit panic"),
        ("`got {n} of {m}`", "got 1", ""),
        ('"got " + str(n)', "got 1", "explicit panic"),
        ("`{n}`", "integer overflow in addition", ""),
        ('"no"', "printed", ""),
        (
            '"no"',
            "expected failure containing 'a', but got: no",
            "expected failure containing 'a', but got: explicit panic",
        ),
    ],
)
def test_only_the_programs_own_words_may_be_dropped(write, argument, message, without_words):
    source = write("a.ori", f'@f () -> void = {{ print(msg: "printed"); panic(msg: {argument}) }}')
    assert unworded(message, source) == without_words


def test_a_copy_has_its_imports_and_its_library_around_it(write):
    write("project/library/std/testing.ori", "// the library")
    write("project/shared.ori", "// an import")
    source = write("project/tests/a.ori", 'use "../shared" { f }\n@a tests _ () = ();\n@ab tests _ () = ();\n')
    short, long = read_declarations(source.read_text())
    with subset_of(source, [long], {}) as subset:
        assert (subset.source, subset.name_filter) == (source, "ab")
    with subset_of(source, [short], {}) as subset:
        names = [test.name for test in read_declarations(subset.source.read_text())]
        assert [subset.name_filter in name for name in names] == [True, False]
        assert (subset.source.parent / "../shared.ori").read_text() == "// an import"
        assert (subset.source.parent / "../library/std/testing.ori").read_text() == "// the library"
    assert not subset.source.exists()
