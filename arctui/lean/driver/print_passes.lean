/- Compiles a file as `lean` does, and prints each function after each pass from `toImpure` on, as one line of JSON.

The trace options print the same text, but two variables can have one name there, and nothing says what a callee borrows.
The arguments are a copy of the file, its path, its module's name and, in a project, what `lake setup-file` printed. -/
import Lean
open Lean Compiler LCNF

structure Seen where
  checkpoints : Array Json := #[]
  callees : NameSet := {}
  layouts : NameMap Bool := {}

def noteUses (seen : IO.Ref Seen) (code : Code .impure) : CompilerM Unit :=
  code.forM fun
    | .let { value := .fap callee _ _, .. } _ => seen.modify fun s => { s with callees := s.callees.insert callee }
    | .cases c => c.alts.forM fun
      | .ctorAlt info _ _ => seen.modify fun s => { s with layouts := s.layouts.insert info.name info.isScalar }
      | _ => pure ()
    | _ => pure ()

def record (seen : IO.Ref Seen) (pass : Name) (decl : Decl .impure) : CompilerM Unit := do
  let .code code := decl.value | return
  noteUses seen code
  withOptions (fun _ => (pp.letVarTypes.set {} true) |> (pp.funBinderTypes.set · true)) do
    let text ← ppDecl' decl .impure
    let apart ← runCompilerWithoutModifyingState .impure do ppDecl (← decl.internalize (uniqueIdents := true))
    let line := (← getFileMap).toPosition ((← getRef).getPos?.getD 0) |>.line
    let checkpoint := json% {
      function: $(toString decl.name), phase: $(toString pass), line: $line,
      text: $(text.pretty 100000), apart: $(apart.pretty 100000) }
    seen.modify fun s => { s with checkpoints := s.checkpoints.push checkpoint }

def watched (seen : IO.Ref Seen) (pass : Pass) : Pass :=
  { pass with run := fun decls => do
      let decls ← pass.run decls
      if h : pass.phaseOut.toPurity = .impure then
        withPhase .impure <| decls.forM fun decl => record seen pass.name (h ▸ decl)
      return decls }

def watchPasses (seen : IO.Ref Seen) (env : Environment) : Environment :=
  passManagerExt.modifyState env fun (installers, passes) =>
    (installers, { passes with
      monoPassesNoLambda := passes.monoPassesNoLambda.map (watched seen)
      impurePasses := passes.impurePasses.map (watched seen) })

def signatureOf (env : Environment) (name : Name) : Option String := do
  let decl ← IR.findEnvDecl env name
  return IR.declToString (.extern name decl.params decl.resultType default)

def definitions (env : Environment) : Array Json :=
  env.constants.foldStage2 (s := #[]) fun found name _ =>
    match declRangeExt.find? (level := .private) env name with
    | some { range, selectionRange := at' } => found.push <| json% {
        name: $(toString name), line: $(at'.pos.line), column: $(at'.pos.column), endColumn: $(at'.endPos.column),
        lastLine: $(range.endPos.line) }
    | none => found

def describe (message : Message) : IO Json :=
  return json% { text: $(← message.toString), line: $(message.pos.line), error: $(message.severity == .error) }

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
    let final := (← Elab.IO.processCommands input parserState start).commandState
    pure (final.env, final.messages)
  let { checkpoints, callees, layouts } ← seen.get
  let said ← messages.toList.filter (·.severity != .information) |>.mapM describe
  let result := json% {
    checkpoints: $checkpoints, definitions: $(definitions env), messages: $said,
    signatures: $(callees.toList.filterMap (signatureOf env)),
    layouts: $(Json.mkObj (layouts.toList.map fun (name, isScalar) => (toString name, toJson isScalar))) }
  IO.println s!"\narctui passes: {result.compress}"
