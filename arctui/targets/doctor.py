"""Which engine would be used, why, and what it can show."""

from msgspec import Struct

from arctui.engines.protocol import Assumption
from arctui.support.config import FILE_NAME, nearest_folder
from arctui.targets.target import Target


class Diagnosis(Struct):
    engine: str
    reason: str
    origin: str
    can: list[str]
    cannot: list[str]
    binary: str | None
    version: str | None
    checkout: str | None
    config: str | None
    assumptions: list[Assumption]


def diagnose(target: Target) -> Diagnosis:
    origin = target.engine.origin
    described = target.engine.describe()
    folder = nearest_folder(target.path)
    return Diagnosis(
        engine=origin.engine,
        reason=origin.reason,
        origin=origin.label,
        can=described.can,
        cannot=described.cannot,
        binary=described.binary,
        version=described.version,
        checkout=described.checkout,
        config=str(folder / FILE_NAME) if folder else None,
        assumptions=described.assumptions,
    )
