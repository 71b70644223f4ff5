/- Code that is aimed at the hints: most of it looks as if it copies, and does not. -/
import Std.Data.HashMap
open Std

@[noinline] def fresh (n : Nat) : Array Nat := Array.range n
@[noinline] def freshGrid (n : Nat) : Array (Array Nat) := (Array.range n).map fun i => Array.range (n + i)

namespace enumFlag
inductive Mode | look | grow | shrink
@[noinline] def act (m : Mode) (xs : Array Nat) : Array Nat := match m with
  | .look => xs
  | .grow => (dbgTraceIfShared "enumFlag" xs).push 1
  | .shrink => (dbgTraceIfShared "enumFlag" xs).pop
def run (n : Nat) : Nat := let xs := fresh n; xs[(act .look xs).size - 1]!
end enumFlag

namespace command
inductive Op | read (i : Nat) | write (i v : Nat)
@[noinline] def exec (xs : Array Nat) : Op → Array Nat × Nat
  | .read i => (xs, xs[i]!)
  | .write i v => ((dbgTraceIfShared "command" xs).set! i v, 0)
def run (n : Nat) : Nat := let xs := fresh n; xs[(exec xs (.read (n - 1))).2]! + xs[(exec xs (.read 1)).2]!
end command

namespace noItems
@[noinline] def addAll (xs : Array Nat) : List Nat → Array Nat
  | [] => xs
  | x :: rest => addAll ((dbgTraceIfShared "noItems" xs).push x) rest
def run (n : Nat) : Nat := let xs := fresh n; xs[(addAll xs []).size - 1]!
end noItems

namespace options
structure Config where
  trace : Bool := false
  width : Nat := 80
@[noinline] def step (c : Config) (log : Array Nat) : Array Nat :=
  if c.trace then (dbgTraceIfShared "options" log).push c.width else log
def run (n : Nat) : Nat := let xs := fresh n; xs[(step {} xs).size - 1]! + xs[(step { width := n } xs).size - 2]!
end options

namespace noFuel
@[noinline] def pad (xs : Array Nat) : Nat → Array Nat
  | 0 => xs
  | k + 1 => pad ((dbgTraceIfShared "noFuel" xs).push k) k
def run (n : Nat) : Nat := let xs := fresh n; xs[(pad xs 0).size - 1]!
end noFuel

namespace otherField
structure Two where
  left : Array Nat
  right : Array Nat
@[noinline] def Two.grow (t : Two) : Two := { t with left := (dbgTraceIfShared "otherField" t.left).push 1 }
@[noinline] def make (n : Nat) : Two := ⟨fresh n, fresh (n + 1)⟩
def run (n : Nat) : Nat := let t := make n; let r := t.right; r[t.grow.left.size - 1]!
end otherField

namespace sameField
open otherField
@[noinline] def grow (t : Two) : Two := { t with left := (dbgTraceIfShared "sameField" t.left).push 1 }
def run (n : Nat) : Nat :=
  match make n with
  | ⟨l, r⟩ => l[(grow ⟨l, r⟩).left.size - 2]! -- here
end sameField

namespace replaced
open otherField
@[noinline] def reset (t : Two) (n : Nat) : Two := { t with left := fresh (n + 5) }
@[noinline] def grow (t : Two) : Two := { t with left := (dbgTraceIfShared "replaced" t.left).push 1 }
def run (n : Nat) : Nat := let t := make n; t.left[(grow (reset t n)).left.size % 3]!
end replaced

namespace eitherOne
@[noinline] def pick (a b : Array Nat) (n : Nat) : Array Nat := if n > 100 then a else b
def run (n : Nat) : Nat :=
  let a := fresh n
  a[((dbgTraceIfShared "eitherOne" (pick a (fresh (n + 1)) n)).push 1).size % 2]!
end eitherOne

namespace swapping
@[noinline] def turn (a b : Array Nat) : Nat → Array Nat
  | 0 => a
  | k + 1 => turn b a k
def run (n : Nat) : Nat :=
  let a := fresh n
  a[((dbgTraceIfShared "swapping" (turn a (fresh (n + 1)) (n + 1))).push 1).size % 2]!
end swapping

namespace deferred
@[noinline] def wrap (f : Nat → Array Nat) : Option (Nat → Array Nat) := some f
@[noinline] def force (f : Option (Nat → Array Nat)) (n : Nat) : Nat := f.elim 0 fun f => (f n).size
def run (n : Nat) : Nat :=
  let xs := fresh n
  let f := wrap fun i => (dbgTraceIfShared "deferred" xs).push i
  force f (xs.foldl (· + ·) 0)
end deferred

namespace threaded
@[noinline] def times (f : Array Nat → Array Nat) (xs : Array Nat) : Nat → Array Nat
  | 0 => xs
  | k + 1 => times f (f xs) k
def run (n : Nat) : Nat := (times (fun xs => (dbgTraceIfShared "threaded" xs).push n) (fresh n) n).size
end threaded

namespace threadedKept
def run (n : Nat) : Nat :=
  let start := fresh n
  start[(threaded.times (fun xs => (dbgTraceIfShared "threadedKept" xs).push n) start n).size % 2]! -- here
end threadedKept

namespace twoRefs
def run (n : Nat) : IO Nat := do
  let a ← IO.mkRef (fresh n)
  let b ← IO.mkRef (fresh (n + 1))
  let saved ← a.get
  b.modify fun xs => (dbgTraceIfShared "twoRefs" xs).push 1
  return saved[(← b.get).size % 2]!
end twoRefs

namespace rewritten
def run (n : Nat) : IO Nat := do
  let a ← IO.mkRef (fresh n)
  let saved ← a.get
  a.set (fresh (n + 1))
  a.modify fun xs => (dbgTraceIfShared "rewritten" xs).push 1
  return saved[(← a.get).size % 2]!
end rewritten

namespace deadRef
def run (n : Nat) : IO Nat := do
  let a ← IO.mkRef (fresh n)
  let xs ← a.get
  return ((dbgTraceIfShared "deadRef" xs).push 1).size
end deadRef

namespace chunks
def run (n : Nat) : Nat := Id.run do
  let mut done : Array (Array Nat) := #[]
  let mut chunk := fresh n
  for i in [0:n] do
    chunk := (dbgTraceIfShared "chunks" chunk).push i
    if i % 2 == 0 then
      done := done.push chunk
      chunk := fresh i
  return done.size + chunk.size
end chunks

namespace neverBest
def run (n : Nat) : Nat := Id.run do
  let mut best := fresh (n + 1)
  let mut now := fresh n
  for i in [0:n] do
    now := (dbgTraceIfShared "neverBest" now).push i
    if now.size > 1000 then best := now
  return best.size + now.size
end neverBest

namespace twoBuffers
def run (n : Nat) : Nat := Id.run do
  let mut front := fresh n
  let mut back := fresh (n + 1)
  for i in [0:n] do
    let x := front[i]!
    back := (dbgTraceIfShared "twoBuffers" back).set! i x
    (front, back) := (back, front)
  return front.size
end twoBuffers

namespace erased
def run (n : Nat) : Nat := Id.run do
  let mut groups : HashMap Nat (Array Nat) := HashMap.ofList [(0, fresh n), (1, fresh (n + 1))]
  for i in [0:n] do
    let bucket := groups.getD (i % 2) #[]
    groups := groups.erase (i % 2)
    if groups.size > 5 then break
    groups := groups.insert (i % 2) ((dbgTraceIfShared "erased" bucket).push i)
  return groups.size
end erased

namespace lookedUp
def run (n : Nat) : Nat := Id.run do
  let mut groups : HashMap Nat (Array Nat) := HashMap.ofList [(0, fresh n), (1, fresh (n + 1))]
  for i in [0:n] do
    if let some bucket := groups[i % 2]? then
      groups := groups.insert (i % 2) ((dbgTraceIfShared "lookedUp" bucket).push i) -- here
  return groups.size
end lookedUp

namespace machine
inductive Instr | dup | lit (x : Nat) | save | drop
structure Vm where
  stack : Array Nat
  saved : List (Array Nat)
@[noinline] def step (vm : Vm) : Instr → Vm
  | .drop => { vm with stack := vm.stack.pop }
  | .save =>
    { stack := (dbgTraceIfShared "machine" vm.stack).push 0, saved := vm.stack :: vm.saved } -- here
  | .lit x => { vm with stack := vm.stack.push x }
  | .dup => { vm with stack := vm.stack.push vm.stack.back! }
def run (n : Nat) : Nat := ([Instr.dup, .save, .lit n, .save, .drop].foldl step ⟨fresh n, []⟩).stack.size
end machine

namespace nested
def run (n : Nat) : Nat :=
  let grid := freshGrid n
  let out := grid.push
    ((dbgTraceIfShared "nested" grid[0]!).push n) -- here
  out.size
end nested

namespace branches
@[noinline] def route (small large : Array Nat) (x : Nat) : Array Nat × Array Nat :=
  if x < 3 then
    (small.push x, large)
  else
    ((dbgTraceIfShared "branches" large).push x, large) -- here
def run (n : Nat) : Nat := (route (fresh n) (fresh (n + 1)) n).1.size
end branches

def main (arguments : List String) : IO Unit := do
  let n := 6 + arguments.length
  for run in [enumFlag.run, command.run, noItems.run, options.run, noFuel.run, otherField.run, sameField.run,
    replaced.run, eitherOne.run, swapping.run, deferred.run, threaded.run, threadedKept.run, chunks.run, neverBest.run,
    twoBuffers.run, erased.run, lookedUp.run, machine.run, nested.run, branches.run] do
    IO.println (run n)
  for run in [twoRefs.run, rewritten.run, deadRef.run] do
    IO.println (← run n)
