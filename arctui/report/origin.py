"""Where IR came from, as JSON."""

import msgspec

from arctui.captures.model import Origin
from arctui.support.sharing import hide_private


def origin_json(origin: Origin) -> dict[str, object]:
    """How the engine came to be chosen is left to `doctor`, so that a reproducing command prints the same."""
    fields: dict[str, object] = msgspec.to_builtins(origin.facts)
    fields.pop("reason", None)
    if origin.env:
        fields["env"] = hide_private(origin.env)
    return fields
