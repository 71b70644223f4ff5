"""How wide the lists beside a screen's main pane are."""

from arctui.sessions.session import Reply, aside
from arctui.sessions.views import NARROW

_STEP = 4
_LEAST = 14
_BORDERS = 3


class Sidebar:
    """As wide as its content, up to a share of the terminal, and then as the user resizes it."""

    def __init__(self, share: float, stacks_below: int = NARROW) -> None:
        self.stacks_below = stacks_below
        self.covered = False
        """A zoomed pane is over it."""
        self._share = share
        self._hidden = False
        self._chosen: int | None = None
        self._width = _LEAST

    def split(self, terminal: int, content: int) -> tuple[int, int]:
        """Its own width, 0 if hidden, and the main pane's. On a narrow terminal it lies above that."""
        fitting = min(content + _BORDERS, int(terminal * self._share))
        self._width = max(_LEAST, min(self._chosen or fitting, terminal - _LEAST))
        if self._hidden:
            return 0, terminal
        if self.covered or terminal < self.stacks_below:
            return self._width, terminal
        return self._width, terminal - self._width

    def toggle(self) -> None:
        self._hidden = not self._hidden

    def resize(self, direction: int) -> Reply:
        if direction < 0 and self._width <= _LEAST:
            return aside("The lists cannot be narrower.")
        self._hidden = False
        self._chosen = self._width + direction * _STEP
        return None
