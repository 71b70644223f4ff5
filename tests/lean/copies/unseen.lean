/- Everyday code that the hints were never tuned to. -/
import Std.Data.HashMap
import Std.Data.TreeMap
open Std

@[noinline] def fresh (n : Nat) : Array Nat := Array.range n
@[noinline] def freshBytes (n : Nat) : ByteArray := ByteArray.mk ((Array.range n).map Nat.toUInt8)
@[noinline] def freshText (n : Nat) : String := String.ofList (List.replicate n 'a')
@[noinline] def freshGrid (n : Nat) : Array (Array Nat) := (Array.range n).map fun i => Array.range (n + i)

namespace life
def run (n : Nat) : Nat := Id.run do
  let mut cells := fresh n
  for _ in [0:n] do
    let mut next := cells
    for i in [1:n] do
      next := (dbgTraceIfShared "life" next).set! i (cells[i - 1]! + cells[i]!) -- here
    cells := next
  return cells.back!
end life

namespace prefixSums
def run (n : Nat) : Nat :=
  let add (sums : Array Nat) (x : Nat) :=
    let sum := sums.back! + x
    (dbgTraceIfShared "prefixSums" sums).push sum -- here
  ((fresh n).foldl add (fresh n)).size
end prefixSums

namespace undo
structure Editor where
  text : String
  past : List String
@[noinline] def Editor.type (e : Editor) (c : Char) : Editor :=
  { text := (dbgTraceIfShared "undo" e.text).push c, past := e.text :: e.past } -- here
def run (n : Nat) : Nat := ((List.replicate n 'x').foldl Editor.type ⟨freshText n, []⟩).past.length
end undo

namespace stackMachine
inductive Op | push (v : Nat) | add | dup
def step (s : Array Nat) : Op → Array Nat
  | .push v => (dbgTraceIfShared "stackMachine" s).push v
  | .add => let a := s.back!; let s := (dbgTraceIfShared "stackMachine" s).pop; s.modify (s.size - 1) (· + a)
  | .dup => let top := s.back!; (dbgTraceIfShared "stackMachine" s).push top
def run (n : Nat) : Nat := ([Op.push n, .dup, .add, .dup].foldl step (fresh n)).size
end stackMachine

namespace treeMap
def run (n : Nat) : Nat := Id.run do
  let mut groups : TreeMap Nat (Array Nat) := TreeMap.empty.insert 0 (fresh n)
  for i in [0:n] do
    if let some group := groups.get? 0 then
      groups := groups.insert 0 ((dbgTraceIfShared "treeMap" group).push i) -- here
  return groups.size
end treeMap

namespace assoc
def add (key v : Nat) : List (Nat × Array Nat) → List (Nat × Array Nat)
  | [] => [(key, fresh v)]
  | (k, vs) :: rest => if k == key then (k, (dbgTraceIfShared "assoc" vs).push v) :: rest else (k, vs) :: add key v rest
def run (n : Nat) : Nat := ((List.range n).foldl (fun acc i => add (i % 2) (i + 1) acc) []).length
end assoc

namespace lookupList
def run (n : Nat) : Nat := Id.run do
  let mut table := [(0, fresh n), (1, fresh (n + 1))]
  for i in [0:n] do
    match table with
    | (k, vs) :: _ => table := (k, (dbgTraceIfShared "lookupList" vs).push i) :: table -- here
    | [] => pure ()
  return table.length
end lookupList

namespace slices
def run (n : Nat) : Nat := Id.run do
  let mut xs := fresh n
  let mut total := 0
  for i in [0:n] do
    let part := xs[0:i]
    xs := (dbgTraceIfShared "slices" xs).set! i 0 -- here
    total := total + part.foldl (· + ·) 0
  return total + xs.size
end slices

namespace slicesFirst
def run (n : Nat) : Nat := Id.run do
  let mut xs := fresh n
  for i in [0:n] do
    let total := xs[0:i].foldl (· + ·) 0
    xs := (dbgTraceIfShared "slicesFirst" xs).set! i total
  return xs.back!
end slicesFirst

namespace encoder
def putWord (out : ByteArray) (w : Nat) : ByteArray :=
  (dbgTraceIfShared "encoder" ((dbgTraceIfShared "encoder" out).push w.toUInt8)).push (w / 256).toUInt8
def run (n : Nat) : Nat := ((fresh n).foldl putWord (freshBytes n)).size
end encoder

namespace backtrack
structure Parser where
  out : Array Nat
  at_ : Nat
@[noinline] def token (p : Parser) : Option Parser :=
  let out := (dbgTraceIfShared "backtrack" p.out).push p.at_
  if out.size % 50 == 0 then none else some ⟨out, p.at_ + 1⟩
def run (n : Nat) : Nat := Id.run do
  let mut p : Parser := ⟨fresh n, 0⟩
  for _ in [0:n] do
    p := (token p).getD p -- here
  return p.out.size
end backtrack

namespace logger
structure Env where
  log : IO.Ref (Array String)
  depth : Nat
def note (line : String) : ReaderT Env IO Unit := do
  let lines ← (← read).log.get
  (← read).log.set ((dbgTraceIfShared "logger" lines).push line) -- here
def run (n : Nat) : IO Nat := do
  let log ← IO.mkRef ((fresh n).map toString)
  for i in [0:n] do (note (toString i)).run ⟨log, i⟩
  return (← log.get).size
end logger

namespace loggerTake
def note (log : IO.Ref (Array String)) (line : String) : IO Unit := do
  let lines ← log.swap #[]
  log.set ((dbgTraceIfShared "loggerTake" lines).push line)
def run (n : Nat) : IO Nat := do
  let log ← IO.mkRef ((fresh n).map toString)
  for i in [0:n] do note log (toString i)
  return (← log.get).size
end loggerTake

namespace task
def run (n : Nat) : Nat :=
  let xs := fresh n
  let job := Task.spawn fun _ => fresh (n + 1)
  ((dbgTraceIfShared "task" xs).push job.get.size).size
end task

namespace transposed
def run (n : Nat) : Nat := Id.run do
  let grid := freshGrid n
  let mut out := (freshGrid (n + 1))
  for i in [0:n] do
    for j in [0:n] do
      out := out.modify j fun row => (dbgTraceIfShared "transposed" row).set! i grid[i]![j]!
  return out.size
end transposed

namespace rowsOf
def run (n : Nat) : Nat := Id.run do
  let grid := freshGrid n
  let mut total := 0
  for row in grid do
    total := total + ((dbgTraceIfShared "rowsOf" row).push total).back! -- here
  return total
end rowsOf

namespace assertion
def run (n : Nat) : IO Nat := do
  let before := fresh n
  let after := (dbgTraceIfShared "assertion" before).push 1 -- here
  unless after.size > 0 do throw (IO.userError s!"lost {before}")
  return after.size
end assertion

namespace roseTree
inductive Tree | node (label : Nat) (kids : Array Tree)
@[noinline] def adopt : Tree → Tree → Tree
  | .node label kids, child => .node label ((dbgTraceIfShared "roseTree" kids).push child)
def run (n : Nat) : Nat :=
  match (List.range n).foldl (fun t i => adopt t (.node i #[])) (.node 0 ((fresh n).map (.node · #[]))) with
  | .node _ kids => kids.size
end roseTree

namespace wrapLines
def run (n : Nat) : Nat := Id.run do
  let mut lines : Array String := #[]
  let mut line := freshText n
  for i in [0:n * 3] do
    if line.length > n + 4 then
      lines := lines.push line
      line := freshText i
    else
      line := (dbgTraceIfShared "wrapLines" line) ++ "w "
  return lines.size
end wrapLines

namespace tryFit
def run (n : Nat) : Nat := Id.run do
  let mut line := freshText n
  for i in [0:n] do
    let longer := (dbgTraceIfShared "tryFit" line) ++ toString i -- here
    if longer.length < 80 then line := longer
  return line.length
end tryFit

namespace optionT
def claim (i : Nat) : StateT (Array Nat) Option Unit := do
  guard ((← get).size > i)
  modify fun xs => (dbgTraceIfShared "optionT" xs).set! i 0
def run (n : Nat) : Nat := (((List.range n).forM claim).run (fresh n)).map (·.2.size) |>.getD 0
end optionT

namespace alternative
@[noinline] def claim (i : Nat) : StateT (Array Nat) Option Unit := do
  modify fun xs => (dbgTraceIfShared "alternative" xs).push i
  guard (i < 100)
def run (n : Nat) : Nat :=
  let all := (List.range n).forM fun i => claim i <|> pure () -- here
  (all.run (fresh n)).map (·.2.size) |>.getD 0
end alternative

namespace selection
def run (n : Nat) : Nat := Id.run do
  let mut xs := (fresh n).reverse
  for i in [0:n] do
    let mut least := i
    for j in [i:n] do
      if xs[j]! < xs[least]! then least := j
    xs := (dbgTraceIfShared "selection" xs).swapIfInBounds i least
  return xs[0]!
end selection

namespace manualSwap
def run (n : Nat) : Nat := Id.run do
  let mut xs := fresh n
  for i in [1:n] do
    let old := xs
    let left := old[i - 1]!
    xs := (dbgTraceIfShared "manualSwap" xs).set! i left -- here
    let right := old[i]!
    xs := (dbgTraceIfShared "manualSwap" xs).set! (i - 1) right
  return xs[0]!
end manualSwap

namespace iterator
def run (n : Nat) : Nat := Id.run do
  let mut xs := fresh n
  for x in xs do
    xs := (dbgTraceIfShared "iterator" xs).push x -- here
  return xs.size
end iterator

namespace mutex
def run (n : Nat) : IO Nat := do
  let cell ← IO.mkRef (fresh n, 0)
  for i in [0:n] do
    let size ← cell.modifyGet fun (xs, count) => (xs.size, ((dbgTraceIfShared "mutex" xs).push i, count + 1))
    if size == 0 then break
  return (← cell.get).2
end mutex

def main (arguments : List String) : IO Unit := do
  let n := 6 + arguments.length
  for run in [life.run, prefixSums.run, undo.run, stackMachine.run, treeMap.run, assoc.run, lookupList.run, slices.run,
    slicesFirst.run, encoder.run, backtrack.run, task.run, transposed.run, rowsOf.run, roseTree.run, wrapLines.run,
    tryFit.run, optionT.run, alternative.run, selection.run, manualSwap.run, iterator.run] do
    IO.println (run n)
  for run in [logger.run, loggerTake.run, assertion.run, mutex.run] do
    IO.println (← run n)
