"""What the user asked of the fuzzer."""

from hashlib import file_digest
from pathlib import Path

from msgspec import Struct

from arctui import __version__
from arctui.census.documents import support_for
from arctui.census.ledgers import LedgerName, all_constructs, read_ledger
from arctui.census.model import digest_of
from arctui.census.store import RECORD_FOLDER, is_recording
from arctui.dual.runner import require_back_ends
from arctui.engines.compiler import Ability
from arctui.engines.fuzzing import FuzzSupport
from arctui.fuzz.features import refused_features
from arctui.fuzz.folder import FuzzFolder
from arctui.fuzz.model import Setting
from arctui.support.errors import ArctuiError
from arctui.support.job import Job
from arctui.targets.command import command_for
from arctui.targets.target import Target

_PROGRAMS_DIGESTED = 5


class FuzzRequest(Struct, frozen=True):
    target: Target
    """The folder to write. The engine is chosen as for a corpus there."""
    seed: int
    count: int
    shard: tuple[int, int] | None = None
    towards: Path | None = None
    reduces: bool = True

    @property
    def folder(self) -> FuzzFolder:
        return FuzzFolder(self.target.path, self.target.source_suffix)

    @property
    def support(self) -> FuzzSupport:
        support = self.target.compiler.fuzz_support()
        if not support or not self.target.engine.origin.traits.compiles:
            raise self.target.refusal(Ability.FUZZ)
        return support

    @property
    def constructs(self) -> list[str]:
        return all_constructs(support_for(self.target), self.target.engine.origin.traits)

    @property
    def command(self) -> str:
        command = command_for("fuzz -o", [self.target])
        command.option("--seed", self.seed)
        command.option("--count", self.count)
        command.option("--shard", "/".join(map(str, self.shard)) if self.shard else None)
        command.option("--towards", self.towards)
        command.flag("--no-reduce", not self.reduces)
        return str(command)

    def document(self, path: Path) -> Target:
        return Target(path, self.target.options).with_engine(self.target.engine)

    def setting(self, job: Job) -> Setting:
        support = self.support
        target = self.target
        options = target.options
        origin = target.engine.origin.shared()
        if options.plant and not origin.planted:
            raise target.refusal(Ability.PLANT_AND_RUN)
        towards = _unreached_by(self.towards) if self.towards else []
        written = [support.program(str(seed), (), ()) for seed in range(_PROGRAMS_DIGESTED)]
        variables = sorted(f"{name}={value}" for name, value in origin.env.items())
        given = [origin.planted, options.rules, "valgrind" if options.valgrind else None]
        return Setting(
            seed=self.seed,
            generator=f"{__version__}+{digest_of(''.join([*support.features, *written]))}",
            engine=origin.engine,
            binary=_digest_of_binary(target.engine.origin.binary),
            options=[*filter(None, given), *origin.build_flags, *variables],
            left_out=refused_features(support, require_back_ends(target), target.source_suffix, job),
            towards=towards,
        )


def _digest_of_binary(path: str) -> str:
    if not path:
        return ""
    with open(path, "rb") as file:
        return file_digest(file, "sha256").hexdigest()[:16]


def _unreached_by(corpus: Path) -> list[str]:
    ledger = read_ledger(corpus if is_recording(corpus) else corpus / RECORD_FOLDER, LedgerName.CONSTRUCTS)
    if not ledger:
        raise ArctuiError(f"{corpus} has no constructs ledger; run `arctui census DIR --record --adopt constructs`")
    return sorted(ledger.entries)
