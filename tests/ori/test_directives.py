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
