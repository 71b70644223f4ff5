from pathlib import Path

import pytest

from arctui.support.editor import editor_command


@pytest.mark.parametrize(
    ("editor", "expected"),
    [("vim -u 'my rc'", ["vim", "-u", "my rc", "+7", "/w/+x"]), ("code", ["code", "--goto", "/w/+x:7"])],
)
def test_the_editor_opens_at_the_line(monkeypatch, editor, expected):
    monkeypatch.setenv("VISUAL", editor)
    assert editor_command(Path("/w/+x"), 7) == expected
