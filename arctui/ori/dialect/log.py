"""Pick functions, checkpoint traces, contracts, LLVM and diagnostics out of the compiler's output.

Each kind is found by its own search for a fixed prefix, which is several times faster than one
pass over every line. Functions are only located here; a Listing parses itself when needed.
"""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from arctui.captures.model import Checkpoint, Diagnostic, History, Program
from arctui.ir.contract import Access, Consumption, Contract, Era, ParamContract
from arctui.ir.listing import Listing
from arctui.ir.model import Counts
from arctui.ori.dialect import phases
from arctui.ori.dialect.definition import ORI
from arctui.ori.dialect.names import namesake
from arctui.ori.dialect.rules import TextSigns, rules_shown
from arctui.support.text import strip_colour

_FUNCTION = re.compile(r"fn @([^\s(][^\n]{0,999}?)\((?:%\d|\) ->|\)? ?-?$)", re.MULTILINE)
_WHOLE_HEADER = re.compile(r"[^\n]*\[entry: bb\d+\][ \t]*$", re.MULTILINE)
_BANNER = re.compile(r"=== ((?:END )?(?:ARC|LLVM) IR[^\n]{0,4200}?) ===[ \t]*$", re.MULTILINE)
_CHECKPOINT = re.compile(
    r'AIMS phase checkpoint function="([^"\n]*)" phase="(\w+)" '
    r"rc_incs=(\d{1,20}) rc_decs=(\d{1,20}) blocks=(\d{1,20}) vars=(\d{1,20})"
)
_CONTRACT = re.compile(r'AIMS contract computed fn_name="([^"\n]*)"([^\n]*)')
_PARAM_DIMS = r'"(Borrowed|Owned)/(Dead|Linear|Affine|Unrestricted)/\w+(?:/iter=(true|false))?'
_PARAMETER_TYPE = re.compile(r"%\d+: (.+?) \[(?:own|borrow)\]")
_ERROR = re.compile(r"error\[(E\d+)\]: [^\n]*(?:\n[ \t\d][^\n]*)*")
_VERIFIER = re.compile(r"ARC IR verification[^\n]*")
_ESCAPE_IN_LITERAL = r'(?m)( = "[^\n\x1b]{0,40}\x1b[^\n]{0,39}")$'

_MAIN_DUMP = "ARC IR after lowering"
_IGNORED = ""
_FLAGS = {"true": True, "false": False}


def read_log(text: str, file: str, phase: str = phases.FINAL) -> tuple[list[Program], list[str]]:
    """One program for each build in the text, and what is wrong with it. Unframed functions are at `phase`."""
    reader = _Reader(_without_colour(text), file, phase)
    reader.read()
    return reader.programs, reader.problems


def _without_colour(text: str) -> str:
    if "\x1b" not in text:
        return text
    parts = re.split(_ESCAPE_IN_LITERAL, text)
    return "".join(part if at % 2 else strip_colour(part) for at, part in enumerate(parts))


class _Build:
    """What has been read of one build so far."""

    def __init__(self, name: str, signs: TextSigns) -> None:
        self.program = Program(name, ORI)
        self.signs = signs
        self.dumps: dict[str, dict[str, Listing]] = {}
        self.traces: dict[str, list[Checkpoint]] = {}
        self.contracts: dict[str, Contract] = {}
        self.framed = False
        self.modern = False

    def name_for(self, printed: str, phase: str, listing: Listing, *, in_one_dump: bool) -> str:
        """Methods of different types may share a name. Outside a dump, the same signature again is a new build."""
        name = printed
        count = 1
        while phase in self.dumps.get(name, ()):
            if not in_one_dump and _parameter_types(self.dumps[name][phase]) == _parameter_types(listing):
                break
            count += 1
            name = namesake(printed, count)
        return name

    def trace(self, function: str, checkpoint: Checkpoint) -> None:
        run = self.traces.setdefault(function, [])
        if run and checkpoint.phase == run[0].phase and run[-1].phase not in phases.REPEATING:
            run.clear()
        run.append(checkpoint)

    def finish(self) -> Program:
        final_first = sorted(self.dumps, key=lambda name: phases.FINAL not in self.dumps[name])
        for name in dict.fromkeys([*final_first, *self.traces]):
            checkpoints = self.traces.get(name, [])
            complete = bool(checkpoints)
            for phase, listing in self.dumps.get(name, {}).items():
                _place(checkpoints, phase, listing)
            self.program.functions.append(History(name, checkpoints, self.contracts.get(name), complete))
        dumped = {phase for dumps in self.dumps.values() for phase in dumps}
        traced = {point.phase for run in self.traces.values() for point in run if point.traced}
        rules = rules_shown(self.signs, dumped, traced)
        # April dumps a second run of the pipeline, one function at a time, without the others' contracts.
        self.program.rules = replace(rules, exact_calls=self.modern or not self.framed)
        return self.program


def _parameter_types(listing: Listing) -> list[str]:
    return _PARAMETER_TYPE.findall(listing.raw.partition("\n")[0])


def _place(checkpoints: list[Checkpoint], phase: str, listing: Listing) -> None:
    """Give IR to the last checkpoint of its phase or, if none was traced, to a new one in the pipeline's order."""
    if traced := [point for point in checkpoints if point.phase == phase]:
        traced[-1].listing = listing
        return
    earlier = [at for at, point in enumerate(checkpoints) if phases.rank(point.phase) < phases.rank(phase)]
    checkpoints.insert(earlier[-1] + 1 if earlier else 0, Checkpoint(phase, listing))


class _Reader:
    def __init__(self, text: str, file: str, phase: str) -> None:
        self.text = text
        self.file = file
        self.default_phase = phase
        self.programs: list[Program] = []
        self.problems: list[str] = []
        self.signs = TextSigns(text)
        self.build = _Build(file, self.signs)
        # Events after a main dump belong to the next build if one follows, and to this one if not.
        self.later = self.build
        self.phase = phase
        self.single = False
        """Whether `phase` holds for the next function only."""
        self.open_frame = 0
        """The line of the main dump's banner, until its end is seen."""
        self.latest: Listing | None = None
        self.position = 0
        self.line = 1
        self.ends: dict[re.Match[str], int] = {}
        """Where the text that belongs to each header and banner ends."""

    def read(self) -> None:
        text = self.text
        landmarks = sorted([*self._headers(), *_BANNER.finditer(text)], key=re.Match.start)
        ends = [found.start() for found in landmarks[1:]] + [len(text)]
        self.ends = dict(zip(landmarks, ends, strict=False))
        events = [found for pattern in (_CHECKPOINT, _CONTRACT, _ERROR, _VERIFIER) for found in pattern.finditer(text)]
        handlers = {
            _FUNCTION: self._function,
            _BANNER: self._banner,
            _CHECKPOINT: self._checkpoint,
            _CONTRACT: self._contract,
            _ERROR: self._diagnostic,
            _VERIFIER: self._diagnostic,
        }
        for found in sorted(landmarks + events, key=re.Match.start):
            handlers[found.re](found)
        self._finish()

    def _margin(self, position: int) -> str:
        start = max(0, position - 200)
        return self.text[max(start, self.text.rfind("\n", start, position) + 1) : position]

    def _headers(self) -> Iterator[re.Match[str]]:
        for found in _FUNCTION.finditer(self.text):
            if not self._margin(found.start()).strip() or _WHOLE_HEADER.match(self.text, found.start()):
                yield found

    def _line_of(self, position: int) -> int:
        self.line += self.text.count("\n", self.position, position)
        self.position = position
        return self.line

    def _function(self, found: re.Match[str]) -> None:
        phase = self.phase
        if self.single:
            self.phase = self.default_phase
            self.single = False
        if phase == _IGNORED:
            return
        start = found.start()
        end = self.ends[found]
        if end < len(self.text):
            last_break = self.text.rfind("\n", start, end)
            if last_break >= 0:
                end = last_break + 1
        listing = Listing(ORI, self.text[start:end], self.file, self._line_of(start), self._margin(start))
        build = self.build if self.open_frame else self.later
        name = build.name_for(found[1], phase, listing, in_one_dump=bool(self.open_frame))
        if phase == self.default_phase and phase in build.dumps.get(name, ()):
            self._next_build(_Build(self.file, self.signs))
            build = self.build
            name = found[1]
        build.dumps.setdefault(name, {})[phase] = self.latest = listing

    def _next_build(self, build: _Build) -> None:
        self.programs.append(self.build.finish())
        self.build = self.later = build

    def _banner(self, found: re.Match[str]) -> None:
        title = found[1]
        if title != "END ARC IR":
            self._check_frame_closed()
        self.open_frame = 0
        self.single = False
        self.phase = self.default_phase
        if title.startswith(_MAIN_DUMP):
            if self.later is not self.build:
                self._next_build(self.later)
            self.build.framed = True
            self.build.program.name = title.removeprefix(_MAIN_DUMP).removeprefix(": ") or self.file
            self.later = _Build(self.file, self.signs)
            self.open_frame = self._line_of(found.start())
            self.phase = phases.FINAL
        elif title.startswith("LLVM IR"):
            body = self.text[found.end() + 1 : self.ends[found]]
            self.build.program.llvm = body[: body.rfind("\n") + 1]
        elif title.startswith("ARC IR"):
            # Codegen's own copies, and Latest's compatibility dump, repeat IR that is printed elsewhere.
            named = re.match(r"ARC IR after (\w+)", title)
            self.phase = named[1] if named and "compatibility" not in title else _IGNORED
            self.single = True
            build = self.later if named else self.build
            build.modern |= "class_ledger" in title

    def _check_frame_closed(self) -> None:
        if self.open_frame:
            if self.latest:
                self.latest.may_be_cut = True
            self.problems.append(f"{self.file}:{self.open_frame}: this dump is cut off before `=== END ARC IR ===`")

    def _checkpoint(self, found: re.Match[str]) -> None:
        name, phase, incs, decs, blocks, variables = found.groups()
        self.later.trace(name, Checkpoint(phase, None, Counts(int(incs), int(decs), int(blocks), int(variables))))
        self.later.modern |= phase == phases.CLASS_LEDGER

    def _contract(self, found: re.Match[str]) -> None:
        params = tuple(
            ParamContract(Access(access), Consumption(consumption), iter_consumes=_FLAGS.get(iterates))
            for access, consumption, iterates in re.findall(_PARAM_DIMS, found[2])
        )
        frees = re.search(r"may_deallocate=(true|false)", found[2])
        self.later.contracts[found[1]] = Contract(
            params, Era.LATEST, may_deallocate=_FLAGS[frees[1]] if frees else None
        )

    def _diagnostic(self, found: re.Match[str]) -> None:
        if '= "' not in self._margin(found.start()):
            error = found.re is _ERROR
            self.build.program.diagnostics.append(Diagnostic(found[0].rstrip(), found[1] if error else "", error))
            self.build.program.failed |= error

    def _finish(self) -> None:
        self._check_frame_closed()
        build = self.build
        later = self.later
        if later is not build:
            if any(phase in build.dumps.get(name, ()) for name, dumps in later.dumps.items() for phase in dumps):
                self._next_build(later)
            else:
                # April traces each function again in codegen; the first run is the one that was dumped.
                build.traces = later.traces | build.traces
                build.contracts = later.contracts | build.contracts
                for name, dumps in later.dumps.items():
                    build.dumps.setdefault(name, {}).update(dumps)
        self.programs.append(self.build.finish())
