/- Compiles a file as `lean` does, and prints each function after each pass from `toImpure` on, as one line of JSON.

The trace options print the same text, but two variables can have one name there, and nothing says what a callee borrows.
The arguments are a copy of the file, its path, its module's name and, in a project, what `lake setup-file` printed. -/
import Lean
open Lean Compiler LCNF

structure Seen where
  checkpoints : Array Json := #[]
  latest : NameMap (Decl .impure) := {}
  callees : NameSet := {}
  layouts : NameMap Bool := {}
  uses : NameMap NameSet := {}
  unfoldings : NameMap NameSet := {}

def noteUses (seen : IO.Ref Seen) (code : Code .impure) : CompilerM Unit :=
  code.forM fun
    | .let { value := .fap callee _ _, .. } _ => seen.modify fun s => { s with callees := s.callees.insert callee }
    | .cases c => c.alts.forM fun
      | .ctorAlt info _ _ => seen.modify fun s => { s with layouts := s.layouts.insert info.name info.isScalar }
      | _ => pure ()
    | _ => pure ()

/-- Every type is a constant, which prints the same raw as it does through the much slower delaborator. -/
def printing : Options := [pp.letVarTypes, pp.funBinderTypes, pp.raw].foldl (fun all option => option.set all true) {}

/-- Printing costs more than compiling, so a function that a pass left alone is given no text. -/
def record (seen : IO.Ref Seen) (pass : Name) (decl : Decl .impure) : CompilerM Unit := do
  let .code code := decl.value | return
  let line := (← getFileMap).toPosition ((← getRef).getPos?.getD 0) |>.line
  let mut checkpoint := json% { function: $(toString decl.name), phase: $(toString pass), line: $line }
  unless (← seen.get).latest.find? decl.name == some decl do
    noteUses seen code
    let (text, apart) ← withOptions (fun _ => printing) do
      let apart ← runCompilerWithoutModifyingState .impure do ppDecl (← decl.internalize (uniqueIdents := true))
      return (← ppDecl' decl .impure, apart)
    checkpoint := checkpoint.mergeObj <| json% { text: $(text.pretty 100000), apart: $(apart.pretty 100000) }
  seen.modify fun s => { s with checkpoints := s.checkpoints.push checkpoint, latest := s.latest.insert decl.name decl }

def watched (seen : IO.Ref Seen) (pass : Pass) : Pass :=
  { pass with run := fun decls => do
      let decls ← pass.run decls
      if h : pass.phaseOut.toPurity = .impure then
        withPhase .impure <| decls.forM fun decl => record seen pass.name (h ▸ decl)
      return decls }

def constantsIn (decl : Decl pu) : IO NameSet := do
  let found ← IO.mkRef {}
  decl.value.forCodeM fun code => code.forM fun
    | .let { value := .const name .., .. } _ => found.modify (·.insert name)
    | _ => pure ()
  found.get

/-- What a constant can leave in its caller's IR, which is how a call there is traced to a word of the source. -/
partial def noteUnfolding (seen : IO.Ref Seen) (name : Name) : CoreM Unit := do
  if (← seen.get).unfoldings.contains name then return
  let mut inner : NameSet := {}
  if let some other := getImplementedBy? (← getEnv) name then
    inner := inner.insert other
  else if let some decl ← getBaseDecl? name then
    if let .code code := decl.value then
      if code.sizeLe 1 || (← decl.isTemplateLike) then inner ← constantsIn decl
  seen.modify fun s => { s with unfoldings := s.unfoldings.insert name inner }
  for each in inner do noteUnfolding seen each

def readUses (seen : IO.Ref Seen) (first : Pass) : Pass :=
  { first with run := fun decls => do
      for decl in decls do
        let constants ← constantsIn decl
        seen.modify fun s => { s with uses := s.uses.insert decl.name constants }
        for each in constants do noteUnfolding seen each
      first.run decls }

def watchPasses (seen : IO.Ref Seen) (env : Environment) : Environment :=
  passManagerExt.modifyState env fun (installers, passes) =>
    (installers, { passes with
      basePasses := passes.basePasses.modify 0 (readUses seen)
      monoPassesNoLambda := passes.monoPassesNoLambda.map (watched seen)
      impurePasses := passes.impurePasses.map (watched seen) })

def signatureOf (env : Environment) (name : Name) : Option String := do
  let decl ← IR.findEnvDecl env name
  return IR.declToString (.extern name decl.params decl.resultType default)

partial def Seen.noteImported (seen : Seen) : IR.FnBody → Seen
  | .vdecl _ _ (.fap callee _) rest => { seen with callees := seen.callees.insert callee }.noteImported rest
  | .jdecl _ _ body rest => (seen.noteImported body).noteImported rest
  | .case _ _ _ arms => arms.foldl (init := seen) fun seen arm =>
    match arm with
    | .ctor info body => { seen with layouts := seen.layouts.insert info.name info.isScalar }.noteImported body
    | .default body => seen.noteImported body
  | code => if code.isTerminal then seen else seen.noteImported code.body

def importedDecl (env : Environment) (name : Name) : Option IR.Decl := do
  let index ← env.getModuleIdxFor? name
  let search (decls : Array IR.Decl) := decls.binSearch (.extern name #[] default default) (·.name.quickLt ·.name)
  search (IR.declMapExt.getModuleIREntries env index) <|> search (IR.declMapExt.getModuleEntries env index)

/-- The nearest imported functions that can be handed an object, as many as fit in `room` bytes. -/
def importedBodies (env : Environment) (seen : Seen) (room := 400000) : List (String × Json) × Seen := Id.run do
  let mut (bodies, seen, room) := ([], seen, room)
  let mut met : NameSet := {}
  while room > 0 && met.size < seen.callees.size do
    for name in seen.callees do
      if room == 0 || met.contains name then continue
      met := met.insert name
      if let some decl@(.fdecl _ params _ body _) := importedDecl env name then
        if params.any (·.ty.isPossibleRef) then
          let text := IR.declToString decl
          room := room - text.utf8ByteSize
          bodies := (toString name, toJson text) :: bodies
          seen := seen.noteImported body
  return (bodies, seen)

def definitions (env : Environment) : Array Json :=
  env.constants.foldStage2 (s := #[]) fun found name _ =>
    match declRangeExt.find? (level := .private) env name with
    | some { range, selectionRange := at' } => found.push <| json% {
        name: $(toString name), line: $(at'.pos.line), column: $(at'.pos.column), endColumn: $(at'.endPos.column),
        lastLine: $(range.endPos.line) }
    | none => found

def graph (edges : NameMap NameSet) : Json :=
  Json.mkObj <| edges.toList.map fun (name, others) => (toString name, toJson (others.toList.map toString))

def describe (message : Message) : IO Json :=
  return json% { text: $(← message.toString), line: $(message.pos.line), error: $(message.severity == .error) }

def say (what : String) : IO Unit := do
  IO.println s!"\narctui {what}"
  (← IO.getStdout).flush

unsafe def main (arguments : List String) : IO Unit := do
  let copy :: file :: name :: setupFile := arguments | throw (.userError "expected two paths and a module's name")
  initSearchPath (← findSysroot)
  enableInitializersExecution
  let setup : ModuleSetup ← match setupFile with
    | [path] => ModuleSetup.load path
    | _ => pure { name := .mkSimple name }
  setup.dynlibs.forM loadDynlib
  let input := Parser.mkInputContext (← IO.FS.readFile copy) file
  let (header, parserState, messages) ← Parser.parseHeader input
  let header : Elab.HeaderSyntax := header
  let options := setup.options.toOptions
  let (env, messages) ← Elab.processHeaderCore header.startPos (setup.imports?.getD header.imports)
    (setup.isModule || header.isModule) options messages input (plugins := setup.plugins) (leakEnv := true)
    (mainModule := setup.name) (package? := setup.package?) (arts := setup.importArts)
  let seen ← IO.mkRef ({} : Seen)
  let (env, messages) ← if messages.hasErrors then pure (env, messages) else do
    let options := compiler.postponeCompile.set (← Language.Lean.reparseOptions options) false
    let start := Elab.Command.mkState (watchPasses seen env) messages options
    say "compiling"
    let final := (← Elab.IO.processCommands input parserState start).commandState
    say "compiled"
    pure (final.env, final.messages)
  -- A `module` is not shown the bodies of what it imports.
  let whole ← if env.header.isModule then importModules env.imports {} <|> pure env else pure env
  let (imported, { checkpoints, callees, layouts, uses, unfoldings, .. }) := importedBodies whole (← seen.get)
  let said ← messages.toList.filter (·.severity != .information) |>.mapM describe
  let result := json% {
    checkpoints: $checkpoints, messages: $said,
    evidence: { definitions: $(definitions env), uses: $(graph uses), unfoldings: $(graph unfoldings) },
    imported: $(Json.mkObj imported),
    signatures: $(callees.toList.filterMap fun name => signatureOf env name <|> signatureOf whole name),
    layouts: $(Json.mkObj (layouts.toList.map fun (name, isScalar) => (toString name, toJson isScalar))) }
  say s!"passes: {result.compress}"
