import pytest

from arctui.engines.llvm_dump import LlvmDump
from arctui.ori.native import OriNativeFormats
from arctui.report.outputs import Transcript, contrast
from arctui.report.styled import Line


@pytest.mark.parametrize(
    ("wrong", "right", "said"),
    [
        ("a\nn=2\n", "a\nn=1\n", ": compiled prints “n=2”, not “n=1”"),
        ("a\n", "a\nb\n", ": compiled prints nothing, not “b”"),
        ("a\n\n", "a\n", ": compiled prints “”, not nothing"),
        ("a\nb", "a\nb\n", ": only one ends in a newline"),
        (
            f"a\n{'x' * 99}1{'y' * 99}\n",
            f"a\n{'x' * 99}2\n",
            f": compiled prints “…{'x' * 12}1{'y' * 19}…”, not “…{'x' * 12}2”",
        ),
    ],
)
def test_two_lines_are_quoted_round_their_difference(wrong, right, said):
    assert Line(contrast(wrong, right, 1)).text == said


@pytest.mark.parametrize(
    ("printed", "other", "marked"),
    [("a b c d", "a x c y", "b d"), ("a b c d e", "a c d", "b e"), ("a a b", "a b", "a")],
    ids=["lines pair off", "lines were added", "a line was repeated"],
)
def test_every_line_that_differs_is_marked(printed, other, marked):
    lines = Transcript(printed.replace(" ", "\n"), other.replace(" ", "\n")).lines(1)
    assert [entry.text[2:] for entry in lines if entry.text.startswith("≠")] == marked.split()


MODULE = r"""@a = private constant [6 x i8] c"total\00"
@b = private constant [12 x i8] c"caf\C3\A9 \22\\au\22\00"
@c = private constant [3 x i8] c"1 \00"
@d = private constant [9 x i8] c"subtotal\00"
@e = private constant [9 x i8] c"subtotal\00"
define void @_ori_main() {
  call void @f(ptr @a)
  call void @f(ptr @b)
  call void @f(ptr @c)
  call void @f(ptr @d)
  call void @f(ptr @e)
}
"""


@pytest.mark.parametrize(
    ("printed", "number"),
    [("total: 1", 6), ('total at café "\\au"', 7), ("1 2", None), ("subtotal", 6), ("other", None)],
)
def test_a_printed_line_leads_to_its_longest_string_that_has_one_use(printed, number):
    use = LlvmDump(MODULE, OriNativeFormats().symbols).only_use_of_part(printed)
    assert (use and use.line) == number
