import pytest
from platformdirs import user_config_path

from arctui.support.config import user_folder


@pytest.mark.parametrize("named", ["/elsewhere", "relative", "", None])
def test_the_users_folder_is_where_the_platform_has_it(monkeypatch, named):
    if named is None:
        monkeypatch.delenv("XDG_CONFIG_HOME")
    else:
        monkeypatch.setenv("XDG_CONFIG_HOME", named)
    assert user_folder() == user_config_path("arctui")
