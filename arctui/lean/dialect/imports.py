"""The functions from other modules whose IR came with a program. Only its copy hints read them."""

from collections.abc import Mapping

from arctui.analysis.outlines import Outlines
from arctui.analysis.scope import Scope
from arctui.ir.dialect import Dialect
from arctui.ir.listing import Listing
from arctui.ir.table import FunctionTable


def outlines_of(bodies: Mapping[str, str], dialect: Dialect) -> Outlines:
    listings = {name: Listing(dialect, text) for name, text in bodies.items()}
    return Outlines(Scope(FunctionTable(listings)), is_counted=lambda _: True)
