import pytest

from arctui.ori.dialect.log import read_log
from tests.helpers import arc

PLAIN = """fn @f(%0: str [own]) -> str [entry: bb0]
  captures: 1
  bb0:
    %1: str [FatVal] = "text"
    %2: char [Scalar] = '/'
    RcDec %1 [FatPtr]
    Jump bb1(%0)
  bb1: (%3: str)
    Return %3
"""
COMMENTS = [
    "//",
    "// last use",
    "// RcDec %0 [FatPtr]",
    "// bb7:",
    "// fn @g(%0: int [own]) -> int [entry: bb0]",
    "//fn @g() -> int [entry: bb0]",
    "// === ARC IR after lowering: g.ori ===",
    "// error[E2001]: what this used to give",
    "// %9 is from bb2, see http://example.org",
    '// %5: str = "a literal that is long enough"',
]


def only_listing(text):
    (program,), problems = read_log(text, "f.arc")
    assert (list(program.at()), problems, program.diagnostics) == (["f"], [], [])
    return program.at()["f"]


@pytest.mark.parametrize("gap", ["", "   "])
@pytest.mark.parametrize("comment", COMMENTS)
def test_a_comment_may_end_any_line(comment, gap):
    listing = only_listing(PLAIN.replace("\n", f"{gap}{comment}\n"))
    assert listing.text == PLAIN
    assert [listing.file_line(row) for row in range(9)] == list(range(1, 10))


@pytest.mark.parametrize("indent", ["", "    "])
@pytest.mark.parametrize("comment", COMMENTS)
def test_a_comment_may_stand_between_any_lines(comment, indent):
    listing = only_listing(f"\n{PLAIN}".replace("\n", f"\n{indent}{comment}\n"))
    assert listing.text == PLAIN
    assert [listing.file_line(row) for row in range(9)] == list(range(3, 21, 2))


@pytest.mark.parametrize("comment", ["", " // a note"])
@pytest.mark.parametrize("content", ["//", "http://example.org", "a // b", "a //\n// b", "a\n//\nb", ""])
def test_slashes_in_a_literal_are_text(content, comment):
    text = arc("%0: str [FatVal] = @; Return %0").replace("= @", f'= "{content}"{comment}')
    listing = only_listing(text)
    assert listing.function.rows[2].text == content
    assert listing.file_line(3) == 4 + content.count("\n")


def test_a_literal_that_the_compiler_could_have_printed_has_no_comment():
    assert only_listing(arc('%0: str = "{"url": "//cdn"}"; Return %0')).function.rows[2].text == '{"url": "//cdn"}'


def test_a_commented_label_resumes_a_function_that_other_output_interrupted():
    text = PLAIN.replace("  bb1: (%3: str)", "Compiling\n  bb1: (%3: str) // the join")
    assert only_listing(text).text == PLAIN


def test_a_function_may_be_commented_out():
    commented = "".join(f"// {line}\n" for line in PLAIN.replace("@f", "@g").splitlines())
    assert only_listing(commented + PLAIN + commented).line == 10


@pytest.mark.parametrize("margin", ["12:00:01 ", "[//ori:build] ", "https://ci/7 "])
def test_comments_in_a_log_with_a_margin(margin):
    lines = ["// fn @g() -> int [entry: bb0]", *PLAIN.splitlines()]
    assert only_listing("".join(f"{margin}{line} // a note\n" for line in lines)).text == PLAIN
