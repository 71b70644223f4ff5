import pytest

from arctui.support.themes import load_theme


def luminance(colour):
    channels = [int(colour[at : at + 2], 16) / 255 for at in (1, 3, 5)]
    red, green, blue = [part / 12.92 if part <= 0.03928 else ((part + 0.055) / 1.055) ** 2.4 for part in channels]
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def contrast(one, other):
    darker, lighter = sorted(map(luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("name", ["dark", "light", "colour-blind"])
def test_text_can_be_read_on_every_background(name):
    theme = load_theme(name)
    rows = [style.bgcolor.get_truecolor().hex for role, style in theme.roles.items() if role.endswith("_row")]
    for role, style in theme.roles.items():
        if style.color and not style.bgcolor:
            for background in (theme.palette.background, theme.palette.panel, *rows):
                assert contrast(style.color.get_truecolor().hex, background) >= 4.5, (role, background)
