import pytest

from arctui.ori.directives import read_directives


@pytest.mark.parametrize(
    ("comment", "is_error"),
    [
        *((text, False) for text in ("// @", "/// @x", "// CHECKPOINT:", "// @[a] k: v", "// CHECK-NOT: x", "x // @y")),
        *(
            (text, True)
            for text in ("// @main returns 3", "// CHECK x", "// CHEKC: x", "// @revisions:", "// @[Not] k: v")
        ),
    ],
)
def test_the_directive_grammar(comment, is_error):
    assert bool(read_directives(comment).errors) == is_error


def test_a_check_line_cannot_be_gated_on_a_banned_name():
    assert read_directives("// @[label] CHECK: x").errors == [(1, "`label` cannot name a revision")]
    assert not read_directives("// @[debug] CHECK: x").errors


def test_a_gated_phase_counts_only_if_its_revision_is_declared():
    gated = "// @[a] test-arc-pass: one\n// @[b] test-arc-pass: two\n// @test-arc-pass: three\n"
    assert read_directives(gated).phases == ["three"]
    assert read_directives(gated + "// @revisions: a c").phases == ["one", "three"]
