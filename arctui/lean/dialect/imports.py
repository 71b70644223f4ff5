"""The functions from other modules whose IR came with a program. Only its copy hints read them."""

from collections.abc import Mapping

from arctui.analysis.outliner import Outliner
from arctui.analysis.scope import Scope
from arctui.ir.dialect import Dialect
from arctui.ir.listing import Listing
from arctui.ir.table import FunctionTable


def outlines_of(bodies: Mapping[str, str], dialect: Dialect) -> Outliner:
    listings = {name: Listing(dialect, text) for name, text in bodies.items()}
    return Outliner(Scope(FunctionTable(listings)), is_counted=lambda _: True)
