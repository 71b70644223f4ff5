"""Pick functions, checkpoint traces, contracts, LLVM and diagnostics out of the compiler's output.

Each kind is found by its own search for a fixed prefix, which is several times faster than one
pass over every line. Functions are only located here; a Listing parses itself when needed.
"""

import re
from collections.abc import Callable, Iterator
from operator import itemgetter

from msgspec.structs import replace

from arctui.captures.model import Checkpoint, Diagnostic, History, Program
from arctui.ir.contract import Access, Consumption, Contract, Era, ParamContract
from arctui.ir.listing import Listing
from arctui.ir.model import Counts
from arctui.ori.dialect import accounts, phases, skim
from arctui.ori.dialect.comments import is_commented_out, without_comment
from arctui.ori.dialect.definition import ORI
from arctui.ori.dialect.names import namesake
from arctui.ori.dialect.rules import TextSigns, rules_shown
from arctui.support.text import strip_colour

_FUNCTION = re.compile(r"fn @([^\s(][^\n]{0,999}?)\((?:%\d|\) ->|\)? ?-?$)", re.MULTILINE)
# Compiled when first used, since a file of IR needs few of them.
_WHOLE_HEADER = r"(?m)[^\n]*\[entry: bb\d+\][ \t]*(?:$|//)"
_BANNER = r"(?m)=== ((?:END )?(?:ARC|LLVM) IR[^\n]{0,4200}?) ===[ \t]*$"
_CHECKPOINT = (
    r'AIMS phase checkpoint function="([^"\n]*)" phase="(\w+)" '
    r"rc_incs=(\d{1,20}) rc_decs=(\d{1,20}) blocks=(\d{1,20}) vars=(\d{1,20})"
)
_CONTRACT = r'AIMS contract computed fn_name="([^"\n]*)"([^\n]*)'
_PARAM_DIMS = r'"(Borrowed|Owned)/(Dead|Linear|Affine|Unrestricted)/\w+(?:/iter=(true|false))?'
_PARAMETER_TYPE = r"%\d+: (.+?) \[(?:own|borrow)\]"
_ERROR = r"error\[(E\d+)\]: [^\n]*(?:\n[ \t\d][^\n]*)*"
_VERIFIER = r"ARC IR verification[^\n]*"
_ESCAPE_IN_LITERAL = r'(?m)( = "[^\n\x1b]{0,40}\x1b[^\n]{0,39}")$'
_LITERAL = r'(?ms)( = ".{0,40}?")$'

_MAIN_DUMP = "ARC IR after lowering"
_IGNORED = ""
_FLAGS = {"true": True, "false": False}
_WORTH_SKIMMING = 10_000
"""A shorter text is parsed in less time than the skimmer's patterns take to compile."""

_Handler = Callable[[re.Match[str]], None]
_Event = tuple[int, re.Match[str], _Handler]
"""Where something starts, and what reads it."""


def read_log(text: str, file: str, phase: str = phases.FINAL) -> tuple[list[Program], list[str]]:
    """One program for each build in the text, and what is wrong with it. Unframed functions are at `phase`."""
    reader = _Reader(_with_plain_spaces(_without_colour(text)), file, phase)
    reader.read()
    return reader.programs, reader.problems


def _without_colour(text: str) -> str:
    if "\x1b" not in text:
        return text
    parts = re.split(_ESCAPE_IN_LITERAL, text)
    return "".join(part if at % 2 else strip_colour(part) for at, part in enumerate(parts))


def _with_plain_spaces(text: str) -> str:
    """IR that is copied from a web page has no-break spaces. One in a string literal is the program's own."""
    if "\xa0" not in text:
        return text
    parts = re.split(_LITERAL, text)
    return "".join(part if at % 2 else part.replace("\xa0", " ") for at, part in enumerate(parts))


class _Namesakes:
    """The functions that one build printed under one name at one phase."""

    def __init__(self, printed: str, first: Listing) -> None:
        self._printed = printed
        self._count = 1
        self._by_signature = {_parameter_types(first): printed}

    def name_for(self, listing: Listing, *, in_one_dump: bool) -> str:
        signature = _parameter_types(listing)
        if not in_one_dump and signature in self._by_signature:
            return self._by_signature[signature]
        self._count += 1
        name = namesake(self._printed, self._count)
        self._by_signature.setdefault(signature, name)
        return name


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
        self._namesakes: dict[tuple[str, str], _Namesakes] = {}
        self._llvm_modules: dict[str, str] = {}

    def add_llvm(self, title: str, text: str) -> None:
        """With no ARC dump between them, modules are of one build until a file repeats or the entry point is seen."""
        if title in self._llvm_modules or " @main(" in next(reversed(self._llvm_modules.values()), ""):
            self._llvm_modules.clear()
        self._llvm_modules[title] = text

    def name_for(self, printed: str, phase: str, listing: Listing, *, in_one_dump: bool) -> str:
        """Methods of different types may share a name. Outside a dump, the same signature again is a new build."""
        if phase not in self.dumps.get(printed, ()):
            return printed
        if (printed, phase) not in self._namesakes:
            self._namesakes[printed, phase] = _Namesakes(printed, self.dumps[printed][phase])
        return self._namesakes[printed, phase].name_for(listing, in_one_dump=in_one_dump)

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
        if self._llvm_modules:
            self.program.llvm = "".join(self._llvm_modules.values())
        dumped = {phase for dumps in self.dumps.values() for phase in dumps}
        traced = {point.phase for run in self.traces.values() for point in run if point.traced}
        rules = rules_shown(self.signs, dumped, traced)
        # April dumps a second run of the pipeline, one function at a time, without the others' contracts.
        self.program.rules = replace(rules, exact_calls=self.modern or not self.framed)
        return self.program


def _parameter_types(listing: Listing) -> tuple[str, ...]:
    return tuple(re.findall(_PARAMETER_TYPE, without_comment(listing.raw.partition("\n")[0])))


def _place(checkpoints: list[Checkpoint], phase: str, listing: Listing) -> None:
    """Give IR to the last checkpoint of its phase or, if none was traced, to a new one in the pipeline's order."""
    if not checkpoints:
        checkpoints.append(Checkpoint(phase, listing))
        return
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
        self.end = 0
        """Where the text that belongs to the current header or banner ends."""
        self.accounts = accounts.AccountReader()
        self.skimmer = skim if len(text) > _WORTH_SKIMMING else None

    def read(self) -> None:
        landmarks: list[_Event] = [(found.start(), found, self._function) for found in self._headers()]
        landmarks += self._search("=== ", _BANNER, self._banner)
        landmarks.sort(key=itemgetter(0))
        starts = [start for start, _, _ in landmarks]
        ends = dict(zip(starts, [*starts[1:], len(self.text)], strict=False))
        events = [
            *landmarks,
            *self._search("AIMS phase checkpoint function=", _CHECKPOINT, self._checkpoint),
            *self._search("AIMS contract computed fn_name=", _CONTRACT, self._contract),
            *self._search(accounts.LEDGER_TARGET, accounts.LEDGER_EVENT, self.accounts.ledger_event),
            *self._search(accounts.REMARK_START, accounts.REMARK, self.accounts.remark),
            *self._search("error[E", _ERROR, self._error),
            *self._search("ARC IR verification", _VERIFIER, self._verifier_report),
        ]
        events.sort(key=itemgetter(0))
        for start, found, handle in events:
            self.end = ends.get(start, start)
            handle(found)
        self._finish()
        self.accounts.finish(self.programs)

    def _search(self, prefix: str, pattern: str, handler: _Handler) -> Iterator[_Event]:
        first = self.text.find(prefix)
        if first < 0:
            return
        for found in re.compile(pattern).finditer(self.text, first):
            if not is_commented_out(self._margin(found.start())):
                yield found.start(), found, handler

    def _margin(self, position: int) -> str:
        if self.text[position - 1 : position] == "\n":
            return ""
        start = max(0, position - 200)
        return self.text[max(start, self.text.rfind("\n", start, position) + 1) : position]

    def _headers(self) -> Iterator[re.Match[str]]:
        for found in _FUNCTION.finditer(self.text):
            margin = self._margin(found.start())
            if not margin.strip() or self._is_header_after(margin, found.start()):
                yield found

    def _is_header_after(self, margin: str, position: int) -> bool:
        return not is_commented_out(margin) and re.compile(_WHOLE_HEADER).match(self.text, position) is not None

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
        end = self.end
        if end < len(self.text):
            last_break = self.text.rfind("\n", start, end)
            if last_break >= 0:
                end = last_break + 1
        listing = Listing(ORI, self.text[start:end], self.file, self._line_of(start), self._margin(start), self.skimmer)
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
            body = self.text[found.end() + 1 : self.end]
            self.build.add_llvm(title, body[: body.rfind("\n") + 1])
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
        checkpoint = Checkpoint(phase, None, Counts(int(incs), int(decs), int(blocks), int(variables)))
        self.accounts.checkpoint(name, checkpoint, found)
        self.later.trace(name, checkpoint)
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

    def _error(self, found: re.Match[str]) -> None:
        self._diagnostic(found, Diagnostic(found[0].rstrip(), found[1]))

    def _verifier_report(self, found: re.Match[str]) -> None:
        self._diagnostic(found, Diagnostic(found[0].rstrip(), error=False))

    def _diagnostic(self, found: re.Match[str], diagnostic: Diagnostic) -> None:
        if '= "' not in self._margin(found.start()):
            self.build.program.diagnostics.append(diagnostic)
            self.build.program.failed |= diagnostic.error

    def _finish(self) -> None:
        self._check_frame_closed()
        build = self.build
        later = self.later
        if later is not build:
            repeats = any(phase in build.dumps.get(name, ()) for name, dumps in later.dumps.items() for phase in dumps)
            # Latest runs its pipeline once, so more of it is of a module that never got to its dump.
            if repeats or (build.modern and (later.traces or later.dumps)):
                self._next_build(later)
            else:
                # April traces each function again in codegen; the first run is the one that was dumped.
                build.traces = later.traces | build.traces
                build.contracts = later.contracts | build.contracts
                for name, dumps in later.dumps.items():
                    build.dumps.setdefault(name, {}).update(dumps)
        self.programs.append(self.build.finish())
