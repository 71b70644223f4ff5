"""A stored file names its engine, and nothing more of its compiler. This finds the rest again."""

from pathlib import Path

from arctui.captures.model import Capture, EngineTraits, OriginFacts
from arctui.captures.saved import CAPTURE, RECORDED_CAPTURE, SavedCapture, thaw
from arctui.support.errors import ArctuiError
from arctui.support.stored import unknown_value
from arctui.targets.registry import compiler_of_engine, compiler_of_text, known_engines


def traits_of(origin: OriginFacts, path: Path, kind: str, place: str = "origin") -> EngineTraits:
    """`kind` is that of the file, and `place` is where the origin lies in it."""
    traits = known_engines().get(origin.engine)
    if not traits:
        raise ArctuiError(f"{path}: damaged {kind}: {unknown_value(origin.engine, f'{place}.engine')}")
    return traits


def read_saved(text: str, path: Path) -> Capture | None:
    """The capture that a file holds, alone or as part of a recording. None for any other file."""
    if CAPTURE.recognises(text):
        saved = CAPTURE.load(text, path)
        return _thawed(saved, path, traits_of(saved.origin, path, CAPTURE.kind))
    if RECORDED_CAPTURE.recognises(text):
        return capture_of_recording(RECORDED_CAPTURE.load(text, path).capture, path)
    return None


def capture_of_recording(saved: SavedCapture, path: Path) -> Capture:
    return _thawed(saved, path, traits_of(saved.origin, path, RECORDED_CAPTURE.kind, "capture.origin"))


def _thawed(saved: SavedCapture, path: Path, traits: EngineTraits) -> Capture:
    maker = compiler_of_engine(traits.name)
    return thaw(saved, path, traits, lambda text: compiler_of_text(text, maker).dialect)
