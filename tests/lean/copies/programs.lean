/- Everyday code, written without sight of how the hints work. `confirming.py` says how to read it. -/
import Std.Data.HashMap
import Std.Data.HashSet
open Std

@[noinline] def fresh (n : Nat) : Array Nat := Array.range n
@[noinline] def freshBytes (n : Nat) : ByteArray := ByteArray.mk ((Array.range n).map Nat.toUInt8)
@[noinline] def freshText (n : Nat) : String := String.ofList (List.replicate n 'a')
@[noinline] def freshGrid (n : Nat) : Array (Array Nat) := (Array.range n).map fun i => Array.range (n + i)

namespace sieve
def run (n : Nat) : Nat := Id.run do
  let mut isPrime := Array.replicate (n * 10) true
  for p in [2:n * 10] do
    if isPrime[p]! then
      let mut k := p * p
      while k < n * 10 do
        isPrime := (dbgTraceIfShared "sieve" isPrime).set! k false
        k := k + p
  return (isPrime.filter id).size
end sieve

namespace lcs
def table (a b : Array Nat) : Array (Array Nat) := Id.run do
  let mut dp := freshGrid (a.size + b.size)
  for i in [1:a.size] do
    for j in [1:b.size] do
      let best := if a[i]! == b[j]! then dp[i-1]![j-1]! + 1 else max dp[i-1]![j]! dp[i]![j-1]!
      dp := dp.set! i ((dbgTraceIfShared "lcs" dp[i]!).set! j best) -- here
  return dp
def run (n : Nat) : Nat := (table (fresh n) (fresh (n + 1))).size
end lcs

namespace gridModify
def run (n : Nat) : Nat := Id.run do
  let mut grid := freshGrid n
  for i in [0:n] do
    for j in [0:n] do
      grid := grid.modify i fun row => (dbgTraceIfShared "gridModify" row).set! j (i * j)
  return grid[1]![1]!
end gridModify

namespace history
def run (n : Nat) : Nat := Id.run do
  let mut board := fresh n
  let mut undo : List (Array Nat) := []
  for i in [0:n] do
    undo := board :: undo
    board := (dbgTraceIfShared "history" board).set! i 0 -- here
  return undo.length + board.size
end history

namespace bubble
def run (n : Nat) : Nat := Id.run do
  let mut xs := (fresh n).reverse
  for _ in [0:n] do
    for j in [0:n-1] do
      if xs[j]! > xs[j+1]! then
        xs := (dbgTraceIfShared "bubble" xs).swapIfInBounds j (j+1)
  return xs[0]!
end bubble

namespace fixpoint
partial def settle (xs : Array Nat) (i : Nat) : Array Nat :=
  let next := (dbgTraceIfShared "fixpoint" xs).set! i 0 -- here
  if next == xs then xs else settle next (i + 1)
def run (n : Nat) : Nat := (settle ((fresh n).push 0) 1).size
end fixpoint

namespace stateGet
structure Vm where
  stack : Array Nat
  pc : Nat
def push (x : Nat) : StateM Vm Unit := do
  let vm ← get
  set { vm with stack := (dbgTraceIfShared "stateGet" vm.stack).push x, pc := vm.pc + 1 }
def run (n : Nat) : Nat := ((List.range n).forM push |>.run ⟨fresh n, 0⟩).2.stack.size
end stateGet

namespace stateRefGet
structure Ctx where
  log : Array String
  depth : Nat
abbrev M := StateRefT Ctx IO
def note (s : String) : M Unit := do
  let ctx ← get
  let log := (dbgTraceIfShared "stateRefGet" ctx.log).push s -- here
  modify fun c => { c with log }
def run (n : Nat) : IO Nat := do
  let (_, c) ← (do for i in [0:n] do note (toString i) : M Unit).run ⟨(fresh n).map toString, 0⟩
  return c.log.size
end stateRefGet

namespace stateRefModify
structure Ctx where
  log : Array String
  depth : Nat
def note (s : String) : StateRefT Ctx IO Unit :=
  modify fun c => { c with log := (dbgTraceIfShared "stateRefModify" c.log).push s }
def run (n : Nat) : IO Nat := do
  let (_, c) ← (do for i in [0:n] do note (toString i) : StateRefT Ctx IO Unit).run ⟨(fresh n).map toString, 0⟩
  return c.log.size
end stateRefModify

namespace stRef
def run (n : Nat) : Nat := runST fun σ => do
  let r : ST.Ref σ (Array Nat) ← ST.mkRef (fresh n)
  for i in [0:n] do
    let xs ← r.get
    r.set ((dbgTraceIfShared "stRef" xs).push i) -- here
  return (← r.get).size
end stRef

namespace refSwap
def run (n : Nat) : IO Nat := do
  let r ← IO.mkRef (fresh n)
  for i in [0:n] do
    let xs ← r.swap #[]
    r.set ((dbgTraceIfShared "refSwap" xs).push i)
  return (← r.get).size
end refSwap

namespace refClearedByCallee
@[noinline] def clear (r : IO.Ref (Array Nat)) : IO Unit := r.set #[]
def run (n : Nat) : IO Nat := do
  let r ← IO.mkRef (fresh n)
  for i in [0:n] do
    let xs ← r.get
    clear r
    r.set ((dbgTraceIfShared "refClearedByCallee" xs).push i)
  return (← r.get).size
end refClearedByCallee

namespace refAliased
@[noinline] def move (a b : IO.Ref (Array Nat)) (i : Nat) : IO Unit := do
  let xs ← a.get
  b.set #[]
  a.set ((dbgTraceIfShared "refAliased" xs).push i)
def run (n : Nat) : IO Nat := do
  let r ← IO.mkRef (fresh n)
  for i in [0:n] do move r r i
  return (← r.get).size
end refAliased

namespace tryCatch
def risky (i : Nat) : StateT (Array Nat) (Except String) Unit := do
  modify fun xs => (dbgTraceIfShared "tryCatch" xs).push i
  if (← get).size > 1000 then throw "full"
def all (n : Nat) : StateT (Array Nat) (Except String) Unit := do
  for i in [0:n] do
    try risky i catch _ => pure () -- here
def run (n : Nat) : Nat := match (all n).run (fresh n) with
  | .ok (_, xs) => xs.size
  | .error _ => 0
end tryCatch

namespace groupBy
def run (n : Nat) : Nat := Id.run do
  let mut groups : HashMap Nat (Array Nat) := {}
  groups := groups.insert 0 (fresh n) |>.insert 1 (fresh (n + 1))
  for i in [0:n] do
    let bucket := groups.getD (i % 2) #[]
    groups := groups.insert (i % 2) ((dbgTraceIfShared "groupBy" bucket).push i) -- here
  return groups.size
end groupBy

namespace groupAlter
def run (n : Nat) : Nat := Id.run do
  let mut groups : HashMap Nat (Array Nat) := {}
  for i in [0:n] do
    groups := groups.alter (i % 2) fun
      | none => some (fresh n)
      | some bucket => some ((dbgTraceIfShared "groupAlter" bucket).push i)
  return groups.size
end groupAlter

namespace mapOld
def run (n : Nat) : Nat := Id.run do
  let mut seen : HashMap Nat Nat := HashMap.emptyWithCapacity n
  let mut repeats := 0
  for i in [0:n] do
    let before := seen
    seen := (dbgTraceIfShared "mapOld" seen).insert i i -- here
    if before.contains (seen.size / 2) then repeats := repeats + 1
  return repeats + seen.size
end mapOld

namespace mapCount
def run (n : Nat) : Nat := Id.run do
  let mut counts : HashMap Nat Nat := HashMap.emptyWithCapacity n
  for i in [0:n] do
    let c := counts.getD (i % 3) 0
    counts := (dbgTraceIfShared "mapCount" counts).insert (i % 3) (c + 1)
  return counts.size
end mapCount

namespace dfsVisited
partial def visit (g : Array (Array Nat)) (seen : HashSet Nat) (v : Nat) : Nat :=
  if seen.contains v || v ≥ 3 then 0 else
    g[v]!.foldl (init := 1) fun total w =>
      total + visit g ((dbgTraceIfShared "dfsVisited" seen).insert v) w -- here
def run (n : Nat) : Nat := visit (freshGrid n) (HashSet.emptyWithCapacity n) 0
end dfsVisited

namespace queens
def place (n : Nat) (cols : Array Nat) : Nat → Nat
  | 0 => cols.size
  | fuel + 1 => Id.run do
    let mut total := 0
    for c in [0:3] do
      total := total + place n ((dbgTraceIfShared "queens" cols).push c) fuel -- here
    return total
def run (n : Nat) : Nat := place n (fresh n) 2
end queens

namespace subsets
def count (chosen : Array Nat) : List Nat → Nat
  | [] => chosen.size
  | x :: rest => count ((dbgTraceIfShared "subsets" chosen).push x) rest + count chosen rest -- here
def run (n : Nat) : Nat := count (fresh n) (List.range 3)
end subsets

namespace prefixes
def run (n : Nat) : Nat := Id.run do
  let mut word := freshText n
  let mut out : Array String := #[]
  for c in "hello".toList do
    word := (dbgTraceIfShared "prefixes" word).push c -- here
    out := out.push word
  return out.size
end prefixes

namespace joinText
def run (n : Nat) : Nat := Id.run do
  let mut out := freshText n
  for i in [0:n] do
    if out.length > 3 then out := (dbgTraceIfShared "joinText" out) ++ ", "
    out := (dbgTraceIfShared "joinText" out) ++ toString i
  return out.length
end joinText

namespace indent
inductive Doc | leaf (s : String) | node (l r : Doc)
def render (pad : String) : Doc → List String
  | .leaf s => [s, pad]
  | .node l r =>
    render (dbgTraceIfShared "indent" pad ++ "  ") l ++ render pad r -- here
def build : Nat → Doc | 0 => .leaf "x" | n + 1 => .node (build n) (build n)
def run (n : Nat) : Nat := (render (freshText n) (build 3)).length
end indent

namespace doubling
def run (n : Nat) : Nat := Id.run do
  let mut s := freshText n
  for _ in [0:3] do
    s := dbgTraceIfShared "doubling" s ++ s -- here
  return s.length
end doubling

namespace crc
def run (n : Nat) : Nat := Id.run do
  let mut out := freshBytes n
  for i in [0:n] do
    let byte := out[i]! ^^^ out[out.size - 1]!
    out := (dbgTraceIfShared "crc" out).push byte
  return out.size
end crc

namespace packet
structure Packet where
  header : ByteArray
  body : ByteArray
@[noinline] def encode (p : Packet) : ByteArray × Packet :=
  (dbgTraceIfShared "packet" p.header ++ p.body, p) -- here
def run (n : Nat) : Nat := (encode ⟨freshBytes n, freshBytes (n + 1)⟩).1.size
end packet

namespace floats
def run (n : Nat) : Nat := Id.run do
  let mut u := FloatArray.mk ((fresh n).map Nat.toFloat)
  for _ in [0:3] do
    let prev := u
    u := (dbgTraceIfShared "floats" u).set! 0 1.0 -- here
    for i in [1:n-1] do
      u := u.set! i (prev[i-1]! + prev[i+1]!)
  return u.size
end floats

namespace unionFind
structure UF where
  parent : Array Nat
  rank : Array Nat
partial def UF.find (u : UF) (x : Nat) : UF × Nat :=
  let p := u.parent[x]!
  if p == x then (u, x) else
    let (u, root) := u.find p
    ({ u with parent := (dbgTraceIfShared "unionFind" u.parent).set! x root }, root)
def run (n : Nat) : Nat := (UF.find ⟨(dbgTraceIfShared "unionFind" (fresh n)).map (· - 1), fresh n⟩ (n - 1)).2 -- here
end unionFind

namespace dropped
structure UF where
  parent : Array Nat
  rank : Array Nat
@[noinline] def UF.compress (u : UF) (x : Nat) : UF × Nat :=
  ({ u with parent := (dbgTraceIfShared "dropped" u.parent).set! x 0 }, u.rank[x]!)
def run (n : Nat) : Nat := Id.run do
  let u : UF := ⟨fresh n, fresh (n + 1)⟩
  let mut total := 0
  for i in [0:n] do
    total := total + (u.compress i).2 -- here
  return total
end dropped

namespace wellFounded
def fill (xs : Array Nat) (i n : Nat) : Array Nat :=
  let x := xs.size + i
  if i < n then fill ((dbgTraceIfShared "wellFounded" xs).push x) (i + 1) n else xs
termination_by n - i
def run (n : Nat) : Nat := (fill (fresh n) 0 n).size
end wellFounded

namespace mutualWalk
mutual
def evens (acc : Array Nat) : Nat → Nat
  | 0 => acc.size
  | k + 1 => odds ((dbgTraceIfShared "mutualWalk" acc).push k) k + acc[k]! -- here
def odds (acc : Array Nat) : Nat → Nat
  | 0 => acc.size
  | k + 1 => evens acc k
end
def run (n : Nat) : Nat := evens (fresh n) n
end mutualWalk

namespace unicode
private def «größer machen» (αs : Array Nat) (δ : Nat) : Array Nat × Array Nat :=
  let βs := (dbgTraceIfShared "unicode" αs).push δ -- here
  (αs, βs)
def run (n : Nat) : Nat := («größer machen» (fresh n) n).2.size
end unicode

namespace whereGo
def run (n : Nat) : Nat := go (fresh n) n 0
where
  go (xs : Array Nat) : Nat → Nat → Nat
    | 0, total => total + xs.size
    | k + 1, total =>
      let ys := (dbgTraceIfShared "whereGo" xs).set! k 0 -- here
      go ys k (total + xs[ys[0]!]!)
end whereGo

namespace window
def run (n : Nat) : Nat := Id.run do
  let mut xs := fresh n
  let mut total := 0
  for i in [0:n] do
    let view := xs[0:i]
    xs := (dbgTraceIfShared "window" xs).set! i 1 -- here
    total := total + view.foldl (· + ·) xs[0]!
  return total
end window

namespace windowFirst
def run (n : Nat) : Nat := Id.run do
  let mut xs := fresh n
  for i in [0:n] do
    let sum := xs[0:i].foldl (· + ·) 0
    xs := (dbgTraceIfShared "windowFirst" xs).set! i sum
  return xs[n - 1]!
end windowFirst

namespace iterateSelf
def run (n : Nat) : Nat := Id.run do
  let mut xs := fresh n
  for x in xs do
    xs := (dbgTraceIfShared "iterateSelf" xs).push x -- here
  return xs.size
end iterateSelf

namespace vector
def rotate {k : Nat} (v : Vector Nat (k + 2)) : Vector Nat (k + 2) × Nat :=
  let w := (dbgTraceIfShared "vector" v).set 0 7 -- here
  (w, v[w[1] % 2]!)
def run (n : Nat) : Nat := (rotate (Vector.range (n + 2))).2
end vector

namespace vectorLoop
def run (n : Nat) : Nat := Id.run do
  let mut v := Vector.range n
  for h : i in [0:n] do
    let x := v[i / 2]! + 1
    v := (dbgTraceIfShared "vectorLoop" v).set! i x
  return v[0]!
end vectorLoop

namespace replicated
def run (n : Nat) : Nat :=
  let grid := Array.replicate n (fresh n)
  let grid := grid.modify 0 fun row => (dbgTraceIfShared "replicated" row).push 1 -- here
  grid[0]!.size + grid[1]!.size
end replicated

namespace mapped
def run (n : Nat) : Nat :=
  let base := fresh n
  let all := (List.range n).map fun i => (dbgTraceIfShared "mapped" base).push i -- here
  all.foldl (· + ·.size) 0
end mapped

namespace callback
@[noinline] def each (n : Nat) (f : Nat → IO Unit) : IO Unit := do for i in [0:n] do f i
def run (n : Nat) : IO Nat := do
  let base := fresh n
  each n fun i =>
    IO.println ((dbgTraceIfShared "callback" base).push i) -- here
  return base.size
end callback

namespace lastCall
@[noinline] def later (f : Nat → Array Nat) (n : Nat) : Array Nat := f n
def run (n : Nat) : Nat :=
  let base := fresh n
  (later (fun i => (dbgTraceIfShared "lastCall" base).push i) n).size
end lastCall

namespace sorted
def median (xs : Array Nat) : Nat × Nat :=
  let ys := (dbgTraceIfShared "sorted" xs).qsort (· > ·) (hi := 5) -- here
  (ys[ys.size / 2]!, xs[ys[0]!]!)
def run (n : Nat) : Nat := (median (fresh n)).1
end sorted

namespace reversed
def isPalindrome (xs : Array Nat) : Bool :=
  (dbgTraceIfShared "reversed" xs).reverse == xs -- here
def run (n : Nat) : Nat := (isPalindrome (fresh n)).toNat
end reversed

namespace reader
structure Config where
  path : Array String
def enter (name : String) (k : ReaderT Config IO Nat) : ReaderT Config IO Nat := do
  let inner ← withReader (fun c => { c with path := (dbgTraceIfShared "reader" c.path).push name }) k -- here
  return inner + (← read).path.size
def run (n : Nat) : IO Nat := (enter "a" (return (← read).path.size)).run ⟨(fresh n).map toString⟩
end reader

namespace instanceAdd
structure Poly where
  coeffs : Array Nat
instance : Add Poly where
  add p q := ⟨(dbgTraceIfShared "instanceAdd" p.coeffs).set! 0 (q.coeffs[0]! + 1)⟩
def run (n : Nat) : Nat := Id.run do
  let mut p : Poly := ⟨fresh n⟩
  let q : Poly := ⟨fresh (n + 1)⟩
  for _ in [0:n] do p := p + q
  return p.coeffs[0]!
end instanceAdd

namespace optionKept
@[noinline] def grow (o : Option (Array Nat)) : Option (Array Nat) × Nat :=
  match o with
  | some xs => (o, ((dbgTraceIfShared "optionKept" xs).push 1)[2]!) -- here
  | none => (none, 0)
def run (n : Nat) : Nat := (grow (some (fresh n))).2
end optionKept

namespace errorPath
@[noinline] def add (xs : Array Nat) (x : Nat) : Except (Array Nat) (Array Nat) :=
  if x > 100 then .error xs else .ok ((dbgTraceIfShared "errorPath" xs).push x)
def run (n : Nat) : Nat := match add (fresh n) n with | .ok ys => ys.size | .error ys => ys.size + 1
end errorPath

namespace rollback
@[noinline] def add (xs : Array Nat) (x : Nat) : Array Nat :=
  have ys := (dbgTraceIfShared "rollback" xs).push x -- here
  if ys.foldl (· + ·) 0 > 1000 then xs else ys
def run (n : Nat) : Nat := (add (fresh n) n).size
end rollback

namespace guardedCallee
@[noinline] def clamp (xs : Array Nat) (i : Nat) : Array Nat :=
  if xs[i]! > 1000 then (dbgTraceIfShared "guardedCallee" xs).set! i 1000 else xs
def run (n : Nat) : Nat :=
  let xs := fresh n
  (clamp xs 1)[0]! + xs[(clamp xs 2).size - 1]!
end guardedCallee

namespace flagOff
@[noinline] def tidy (xs : Array Nat) (really : Bool) : Array Nat :=
  if really then (dbgTraceIfShared "flagOff" xs).push 0 else xs
def run (n : Nat) : Nat :=
  let xs := fresh n
  xs[(tidy xs false).size - 1]!
end flagOff

namespace breakOut
def run (n : Nat) : Nat := Id.run do
  let xs := fresh n
  for i in [0:n] do
    if xs[i]! == 3 then
      let ys := (dbgTraceIfShared "breakOut" xs).push i -- here
      return xs[ys.size - 2]!
  return 0
end breakOut

namespace bfs
def run (n : Nat) : Nat := Id.run do
  let g := freshGrid n
  let mut dist := Array.replicate (3 * n) 0
  let mut queue := fresh 1 |>.push n |>.pop
  let mut head := 0
  while head < queue.size do
    let v := queue[head]!
    head := head + 1
    for w in g.getD v #[] do
      if dist[w]! == 0 then
        let d := dist[v]! + 1
        dist := (dbgTraceIfShared "bfs" dist).set! w d
        queue := (dbgTraceIfShared "bfs" queue).push w
  return queue.size
end bfs

namespace twoPushes
def run (n : Nat) : Nat := Id.run do
  let mut log := fresh n
  let mut other := fresh (n + 1)
  let mut total := 0
  for i in [0:n] do
    other := other.push i
    let before := log
    log := (dbgTraceIfShared "twoPushes" log).push i -- here
    total := total + before[log.size - 2]!
    other := other.push total
  return total + other.size
end twoPushes

def main (arguments : List String) : IO Unit := do
  let n := 6 + arguments.length
  for run in [sieve.run, lcs.run, gridModify.run, history.run, bubble.run, fixpoint.run, stateGet.run, stRef.run,
    tryCatch.run, groupBy.run, groupAlter.run, mapOld.run, mapCount.run, dfsVisited.run, queens.run, subsets.run,
    prefixes.run, joinText.run, indent.run, doubling.run, crc.run, packet.run, floats.run, unionFind.run, dropped.run,
    wellFounded.run, mutualWalk.run, unicode.run, whereGo.run, window.run, windowFirst.run, iterateSelf.run, vector.run,
    vectorLoop.run, replicated.run, mapped.run, lastCall.run, sorted.run, reversed.run, instanceAdd.run, optionKept.run,
    errorPath.run, rollback.run, guardedCallee.run, flagOff.run, breakOut.run, bfs.run, twoPushes.run] do
    IO.println (run n)
  for run in [stateRefGet.run, stateRefModify.run, refSwap.run, refClearedByCallee.run, refAliased.run, callback.run,
    reader.run] do
    IO.println (← run n)
