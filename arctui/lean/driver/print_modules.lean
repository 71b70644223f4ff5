/- Prints the final IR of some compiled modules and of all that they import, each after its imports. -/
import Lean
open Lean

def declsOf (env : Environment) (index : Nat) : Array IR.Decl :=
  let whole := IR.declMapExt.getModuleIREntries env index
  if whole.isEmpty then IR.declMapExt.getModuleEntries env index else whole

def printModule (out : IO.FS.Stream) (name : Name) (index : Nat) : CoreM Unit := do
  let env ← getEnv
  out.putStr s!"-- module {name}\n"
  for constant in env.header.moduleData[index]!.constants do
    if let .ctorInfo ctor := constant then
      try
        let layout ← Compiler.LCNF.getCtorLayout ctor.name
        out.putStr s!"-- {if layout.ctorInfo.isRef then "boxed" else "scalar"} {ctor.name}\n"
      catch _ => pure ()
  for decl in declsOf env index do
    out.putStr (IR.declToString decl ++ "\n")

def main (names : List String) : IO Unit := do
  initSearchPath (← findSysroot)
  let env ← importModules (names.toArray.map ({ module := ·.toName })) {}
  let out ← IO.getStdout
  let printAll : CoreM Unit := do
    for name in env.header.moduleNames, index in [0:env.header.modules.size] do
      printModule out name index
  discard <| printAll.toIO { fileName := "", fileMap := default, maxHeartbeats := 0 } { env }
  out.putStr "-- end\n"
