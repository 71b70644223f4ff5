/- The shapes of copies that Lean's users have reported. A case that ends in `Fixed` is its neighbour with no copy. -/

@[noinline] def fresh (n : Nat) : Array Nat := Array.range n
@[noinline] def freshBytes (n : Nat) : ByteArray := ByteArray.mk ((Array.range n).map Nat.toUInt8)
@[noinline] def freshText (n : Nat) : String := String.ofList (List.replicate n 'a')

-- The old value is read after the update (lean4#11916 and #15052 are about finding these while a program runs).

def oldArray.run (n : Nat) : Nat := Id.run do
  let mut xs := fresh n
  let mut total := 0
  for i in [0:n] do
    let old := xs
    xs := (dbgTraceIfShared "oldArray" xs).set! i 7 -- here
    total := total + xs[0]! + old[i]!
  return total + xs.size

def oldArrayFixed.run (n : Nat) : Nat := Id.run do
  let mut xs := fresh n
  let mut total := 0
  for i in [0:n] do
    total := total + xs[i]!
    xs := (dbgTraceIfShared "oldArrayFixed" xs).set! i total
  return total + xs.size

def oldBytes.run (n : Nat) : Nat := Id.run do
  let mut bytes := freshBytes n
  let mut total := 0
  for i in [0:n] do
    let next := (dbgTraceIfShared "oldBytes" bytes).push i.toUInt8 -- here
    total := total + next.size + bytes.size
    bytes := next
  return total

def oldText.run (n : Nat) : Nat := Id.run do
  let mut text := freshText n
  let mut history := []
  for _ in [0:n] do
    history := text :: history
    text := (dbgTraceIfShared "oldText" text).push 'b' -- here
  return history.length + text.length

def oldTextFixed.run (n : Nat) : Nat := Id.run do
  let mut text := freshText n
  for i in [0:n] do
    text := (dbgTraceIfShared "oldTextFixed" text) ++ toString i
  return text.length

def once.run (n : Nat) : Nat :=
  let xs := fresh n
  let ys := (dbgTraceIfShared "once" xs).push 1 -- here
  ys.size + ys[0]! + xs.foldl (· + ·) ys.size

def selfSlice.run (n : Nat) : Nat := Id.run do
  let mut bytes := freshBytes n
  for _ in [0:n] do
    bytes := bytes.copySlice 0 (dbgTraceIfShared "selfSlice" bytes) bytes.size 1 -- here
  return bytes.size

-- The update is in a callee, and a read in one arm of an `if` comes after the call (lean4#2218).

@[noinline] def lateRead.shift (xs : Array Nat) (by_ : Nat) : Array Nat :=
  (dbgTraceIfShared "lateRead" xs).map (· + by_)

def lateRead.run (n : Nat) : Nat := Id.run do
  let mut xs := fresh n
  for i in [0:n] do
    let before := xs
    xs := lateRead.shift xs 1 -- here
    let step := if xs[0]! + i < 3 then before.size else 0
    xs := lateRead.shift xs step
  return xs[0]!

@[noinline] def lateReadFixed.shift (xs : Array Nat) (by_ : Nat) : Array Nat :=
  (dbgTraceIfShared "lateReadFixed" xs).map (· + by_)

def lateReadFixed.run (n : Nat) : Nat := Id.run do
  let mut xs := fresh n
  for i in [0:n] do
    let step := if i < 2 then xs.size else 0
    xs := lateReadFixed.shift xs 0
    xs := lateReadFixed.shift xs step
  return xs[0]!

-- A map in place blanks a slot before it reads the slot's action from the old array (lean4#4699).

@[noinline] def blanked.go (actions : Array (IO Nat)) (i : Nat) : IO (Array (IO Nat)) := do
  if h : i < actions.size then
    let emptied := (dbgTraceIfShared "blanked" actions).set! i (pure 0) -- here
    if emptied.size == 0 then return emptied
    let result ← actions[i]
    blanked.go (emptied.set! i (pure result)) (i + 1)
  else return actions
termination_by actions.size - i
decreasing_by simp [dbgTraceIfShared]; omega

def blanked.run (n : Nat) : IO Nat := return (← blanked.go (Array.replicate n (pure n)) 0).size

-- A field is updated while its structure is still needed (lean-regex#52).

structure Search where
  states : Array Nat
  updates : Array Nat

@[noinline] def wholeKept.insert (states : Array Nat) (state : Nat) : Array Nat :=
  (dbgTraceIfShared "wholeKept" states).push state

@[noinline] def wholeKept.weigh (search : Search) : Nat := search.updates.size

def wholeKept.close (search : Search) : List Nat → Search
  | [] => search
  | state :: rest =>
    let states := wholeKept.insert search.states state -- here
    if states.size > wholeKept.weigh search + 100 then search else wholeKept.close { search with states } rest

def wholeKept.run (n : Nat) : Nat := (wholeKept.close ⟨fresh n, fresh (n + 1)⟩ (List.range n)).states.size

def wholeKeptFixed.close (search : Search) : List Nat → Search
  | [] => search
  | state :: rest =>
    wholeKeptFixed.close { search with states := (dbgTraceIfShared "wholeKeptFixed" search.states).push state } rest

def wholeKeptFixed.run (n : Nat) : Nat := (wholeKeptFixed.close ⟨fresh n, fresh (n + 1)⟩ (List.range n)).states.size

-- An old structure is used by mistake, after a callee has updated its field (lean-regex#52).

@[noinline] def staleState.expand (search : Search) (state : Nat) : Search :=
  { search with states := (dbgTraceIfShared "staleState" search.states).push state }

def staleState.go (current : Search) : Nat → Nat
  | 0 => current.states.size
  | fuel + 1 =>
    let expanded := staleState.expand current fuel -- here
    staleState.go ⟨expanded.states, current.updates⟩ fuel

def staleState.run (n : Nat) : Nat := staleState.go ⟨fresh n, fresh (n + 1)⟩ n

@[noinline] def staleStateFixed.expand (search : Search) (state : Nat) : Search :=
  { search with states := (dbgTraceIfShared "staleStateFixed" search.states).push state }

def staleStateFixed.go (current : Search) : Nat → Nat
  | 0 => current.states.size
  | fuel + 1 =>
    let expanded := staleStateFixed.expand current fuel
    staleStateFixed.go ⟨expanded.states, expanded.updates⟩ fuel

def staleStateFixed.run (n : Nat) : Nat := staleStateFixed.go ⟨fresh n, fresh (n + 1)⟩ n

-- A row is updated while its table still has it.

def row.run (n : Nat) : Nat := Id.run do
  let mut table := (fresh n).map fresh
  for i in [0:n] do
    table := table.set! i ((dbgTraceIfShared "row" table[i]!).push i) -- here
  return table[0]!.size

def rowFixed.run (n : Nat) : Nat := Id.run do
  let mut table := (fresh n).map fresh
  for i in [0:n] do
    table := table.modify i fun row => (dbgTraceIfShared "rowFixed" row).push i
  return table[0]!.size

-- State is read with `get` and written back with `set`.

def getThenSet.note (i : Nat) : StateRefT Search IO Unit := do
  let search ← get
  set { search with states := (dbgTraceIfShared "getThenSet" search.states).push i } -- here

def getThenSet.run (n : Nat) : IO Nat := do
  let ((), search) ← (List.range n).forM getThenSet.note |>.run ⟨fresh n, fresh (n + 1)⟩
  return search.states.size

def getThenSetFixed.note (i : Nat) : StateRefT Search IO Unit :=
  modify fun search => { search with states := (dbgTraceIfShared "getThenSetFixed" search.states).push i }

def getThenSetFixed.run (n : Nat) : IO Nat := do
  let ((), search) ← (List.range n).forM getThenSetFixed.note |>.run ⟨fresh n, fresh (n + 1)⟩
  return search.states.size

def emptiedRef.run (n : Nat) : IO Nat := do
  let cell ← IO.mkRef (fresh n)
  for i in [0:n] do
    let xs ← cell.get
    cell.set #[]
    cell.set ((dbgTraceIfShared "emptiedRef" xs).push i)
  return (← cell.get).size

-- A parameter is marked as borrowed, and a closure has captured the array.

@[noinline] def borrowed.grow (xs : @& Array Nat) : Array Nat := (dbgTraceIfShared "borrowed" xs).push 1 -- here
def borrowed.run (n : Nat) : Nat := (borrowed.grow (fresh n)).size

@[noinline] def captured.apply (f : Nat → Nat) (xs : Array Nat) : Nat := f xs.size
def captured.run (n : Nat) : Nat :=
  let xs := fresh n
  let lookup := fun i => xs[i % 2]! + i
  captured.apply lookup ((dbgTraceIfShared "captured" xs).push 1) -- here

-- It is kept on one branch only, and the update is on the other.

def otherBranch.run (n : Nat) : Nat := Id.run do
  let mut xs := fresh n
  let mut total := 0
  for i in [0:n] do
    if i % 2 == 0 then total := total + xs.size else xs := (dbgTraceIfShared "otherBranch" xs).push i
  return total + xs.size

-- Whether these are shared is decided by a closure's body, or by what a callee returns.

@[noinline] def throughClosure.twice (f : Array Nat → Array Nat) (xs : Array Nat) : Nat := xs[(f xs).size - 2]!
def throughClosure.run (n : Nat) : Nat :=
  throughClosure.twice (fun xs => (dbgTraceIfShared "throughClosure" xs).push n) (fresh n) -- here

@[noinline] def returnedTwice.pair (xs : Array Nat) : Array Nat × Array Nat := (xs, xs)
def returnedTwice.run (n : Nat) : Nat :=
  let (left, right) := returnedTwice.pair (fresh n)
  let grown := (dbgTraceIfShared "returnedTwice" left).push 1 -- here
  grown.size + right[grown.size - 2]!

def main (arguments : List String) : IO Unit := do
  let n := 6 + arguments.length
  let pure_ := [oldArray.run, oldArrayFixed.run, oldBytes.run, oldText.run, oldTextFixed.run, once.run, selfSlice.run,
    lateRead.run, lateReadFixed.run, wholeKept.run, wholeKeptFixed.run, staleState.run, staleStateFixed.run, row.run,
    rowFixed.run, borrowed.run, captured.run, otherBranch.run, throughClosure.run, returnedTwice.run]
  for run in pure_ do IO.println (run n)
  for run in [blanked.run, getThenSet.run, getThenSetFixed.run, emptiedRef.run] do IO.println (← run n)
