"""Ori's `FuzzSupport`."""

from collections.abc import Collection, Sequence

from arctui.engines.fuzzing import FuzzSupport
from arctui.ori.fuzzing.aims import LEADS_TO
from arctui.ori.fuzzing.ingredients import ingredients
from arctui.ori.fuzzing.programs import FEATURES, program, sample


class OriFuzzSupport(FuzzSupport):
    features = FEATURES
    leads_to = LEADS_TO

    def program(self, seed: str, left_out: Collection[str], wanted: Sequence[str]) -> str:
        return program(seed, left_out, wanted)

    def sample(self, features: Sequence[str]) -> str:
        return sample(features)

    def ingredients(self, source: str) -> set[str]:
        return ingredients(source)
