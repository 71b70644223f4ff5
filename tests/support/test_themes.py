import pytest

from arctui.support.errors import ArctuiError
from arctui.support.themes import load_theme


def test_a_users_theme_falls_back_to_a_bundled_one(isolated):
    folder = isolated / "config/arctui/themes"
    folder.mkdir(parents=True)
    (folder / "mine.toml").write_text('dark = false\n[roles]\nretain = "bold #010203"')
    theme = load_theme("mine")
    assert theme.roles["retain"].color.name == "#010203"
    assert theme.roles["release"] == load_theme("light").roles["release"]
    (folder / "mine.toml").write_text('[roles]\nretian = "red"')
    with pytest.raises(ArctuiError, match=r"mine\.toml: unknown role 'retian'"):
        load_theme("mine")
