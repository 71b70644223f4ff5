/- More everyday code, written without sight of how the hints work. -/
import Std.Data.HashMap
import Std.Data.HashSet
open Std

@[noinline] def fresh (n : Nat) : Array Nat := Array.range n
@[noinline] def freshBytes (n : Nat) : ByteArray := ByteArray.mk ((Array.range n).map Nat.toUInt8)
@[noinline] def freshText (n : Nat) : String := String.ofList (List.replicate n 'a')
@[noinline] def freshGrid (n : Nat) : Array (Array Nat) := (Array.range n).map fun i => Array.range (n + i)

namespace adjacency
structure Graph where
  edges : Array (Array Nat)
  count : Nat
def Graph.link (g : Graph) (u v : Nat) : Graph :=
  let out := (dbgTraceIfShared "adjacency" g.edges[u]!).push v -- here
  { edges := g.edges.set! u out, count := g.count + 1 }
def run (n : Nat) : Nat := ((List.range n).foldl (fun g i => g.link i (i + 1)) (Graph.mk (freshGrid n) 0)).count
end adjacency

namespace knapsack
def run (n : Nat) : Nat := Id.run do
  let mut best := fresh (n * 3)
  for w in [1:n] do
    for c in (List.range (n * 3)).reverse do
      let value := max best[c]! (best[c - w]! + 2)
      if c ≥ w then best := (dbgTraceIfShared "knapsack" best).set! c value
  return best.back!
end knapsack

namespace bestSoFar
def run (n : Nat) : Nat := Id.run do
  let mut tour := fresh n
  let mut cost := 0
  for i in [0:n - 1] do
    let candidate := (dbgTraceIfShared "bestSoFar" tour).swapIfInBounds i (i + 1) -- here
    if candidate[0]! > cost then
      tour := candidate
      cost := candidate[0]!
  return tour[0]!
end bestSoFar

namespace lexer
structure Lexer where
  tokens : Array String
  current : String
def feed (c : Char) : StateM Lexer Unit := do
  if c == ' ' then
    modify fun l => let current := freshText l.tokens.size; { tokens := (dbgTraceIfShared "lexer" l.tokens).push l.current, current }
  else
    modify fun l => { l with current := (dbgTraceIfShared "lexer" l.current).push c }
def run (n : Nat) : Nat := (("ab cd ef".toList.forM feed).run ⟨(fresh n).map toString, freshText n⟩).2.tokens.size
end lexer

namespace orElse
structure P where
  out : Array Nat
  pos : Nat
@[noinline] def digit : StateT P Option Unit := fun p =>
  if p.pos > 100 then none else some ((), { out := (dbgTraceIfShared "orElse" p.out).push p.pos, pos := p.pos + 1 })
@[noinline] def skip : StateT P Option Unit := modify fun p => { p with pos := p.pos + 1 }
def many : Nat → StateT P Option Unit
  | 0 => pure ()
  | k + 1 => do
    digit <|> skip -- here
    many k
def run (n : Nat) : Nat := ((many n).run ⟨fresh n, 0⟩).elim 0 (·.2.pos)
end orElse

namespace exceptState
def step (i : Nat) : ExceptT String (StateM (Array Nat)) Unit := do
  modify fun xs => (dbgTraceIfShared "exceptState" xs).push i
  if i == 3 then throw "three"
def run (n : Nat) : Nat :=
  let all : ExceptT String (StateM (Array Nat)) Unit := do
    for i in [0:n] do try step i catch _ => pure ()
  (all.run.run (fresh n)).2.size
end exceptState

namespace interner
structure Table where
  names : Array String
  ids : HashMap String Nat
def intern (s : String) : StateRefT Table IO Nat := do
  let t ← get
  if let some i := t.ids[s]? then return i
  let names := (dbgTraceIfShared "interner" t.names).push s -- here
  set { t with names }
  return names.size
def run (n : Nat) : IO Nat :=
  (do for i in [0:n] do discard (intern (toString i))
      return (← get).names.size : StateRefT Table IO Nat).run' ⟨(fresh n).map toString, {}⟩
end interner

namespace sizeFirst
def alloc (x : Nat) : StateRefT (Array Nat) IO Nat := do
  let id := (← get).size
  modify fun xs => (dbgTraceIfShared "sizeFirst" xs).push x -- here
  return id
def run (n : Nat) : IO Nat :=
  (do let mut t := 0
      for i in [0:n] do t := t + (← alloc i)
      return t : StateRefT (Array Nat) IO Nat).run' (fresh n)
end sizeFirst

namespace snapshot
def run (n : Nat) : IO Nat := do
  let r ← IO.mkRef (fresh n)
  let mut total := 0
  for i in [0:n] do
    let saved ← r.get
    r.modify fun xs => (dbgTraceIfShared "snapshot" xs).push i -- here
    total := total + saved[(← r.get).size - 2]!
  return total
end snapshot

namespace printed
def run (n : Nat) : IO Nat := do
  let mut xs := fresh n
  for i in [0:n] do
    IO.println s!"{xs}"
    xs := (dbgTraceIfShared "printed" xs).push i
  return xs.size
end printed

namespace trie
inductive Trie | node (value : Nat) (kids : Array Trie)
instance : Inhabited Trie := ⟨.node 0 #[]⟩
def Trie.add : Trie → List Nat → Trie
  | .node v kids, [] => .node v ((dbgTraceIfShared "trie" kids).push (.node v (Array.mkEmpty v)))
  | .node v kids, k :: ks => .node v (kids.modify k (·.add ks))
@[noinline] def build (n : Nat) : Trie := .node n ((fresh n).map fun i => .node i (Array.mkEmpty i))
def run (n : Nat) : Nat := match (List.range n).foldl (fun t i => t.add [i]) (build n) with | .node _ k => k.size
end trie

namespace paths
inductive Tree | leaf | fork (l : Tree) (x : Nat) (r : Tree)
def walk (path : Array Nat) (out : Array (Array Nat)) : Tree → Array (Array Nat)
  | .leaf => out.push path
  | .fork l x r =>
    let out := walk ((dbgTraceIfShared "paths" path).push x) out l -- here
    walk path out r
def build : Nat → Tree | 0 => .leaf | n + 1 => .fork (build n) n (build n)
def run (n : Nat) : Nat := (walk (fresh n) #[] (build 3)).size
end paths

namespace inorder
inductive Tree | leaf | fork (l : Tree) (x : Nat) (r : Tree)
def walk (out : Array Nat) : Tree → Array Nat
  | .leaf => out
  | .fork l x r => walk ((dbgTraceIfShared "inorder" (walk out l)).push x) r
def build : Nat → Tree | 0 => .leaf | n + 1 => .fork (build n) n (build n)
def run (n : Nat) : Nat := (walk (fresh n) (build 3)).size
end inorder

namespace heap
structure Heap where
  private data : Array Nat
private partial def siftUp (a : Array Nat) (i : Nat) : Array Nat :=
  if i > 0 && a[i]! > a[(i - 1) / 2]! then siftUp ((dbgTraceIfShared "heap" a).swapIfInBounds i ((i - 1) / 2)) ((i - 1) / 2) else a
def Heap.insert (h : Heap) (x : Nat) : Heap := ⟨siftUp ((dbgTraceIfShared "heap" h.data).push x) h.data.size⟩ -- here
def run (n : Nat) : Nat := ((List.range n).foldl (fun h i => h.insert (i + 50)) (Heap.mk (fresh n))).data[0]!
end heap

namespace popTop
@[noinline] def top (stack : Array Nat) (k : Nat) : Array Nat × Nat :=
  let rest := (dbgTraceIfShared "popTop" stack).pop -- here
  (rest, stack[rest.size - k]!)
def run (n : Nat) : Nat := (top (fresh n) 0).2
end popTop

namespace appendBoth
def run (n : Nat) : Nat :=
  let xs := fresh n
  let both := dbgTraceIfShared "appendBoth" xs ++ fresh (n + 1) -- here
  xs[both.size % n]!
end appendBoth

namespace appendRight
def run (n : Nat) : Nat :=
  let xs := fresh n
  let both := dbgTraceIfShared "appendRight" (fresh (n + 1)) ++ xs
  xs[both.size % n]!
end appendRight

namespace csv
def line (sep : String) (cells : List String) (start : String) : String :=
  cells.foldl (fun acc cell => dbgTraceIfShared "csv" acc ++ sep ++ cell) start
def run (n : Nat) : Nat := (line (freshText 1) ((List.range n).map toString) (freshText n)).length
end csv

namespace labels
def run (n : Nat) : Nat := Id.run do
  let stem := freshText n
  let mut total := 0
  for i in [0:n] do
    total := total + (dbgTraceIfShared "labels" stem ++ toString i).length -- here
  return total
end labels

namespace checksum
@[noinline] def sum (b : ByteArray) : UInt8 := b.foldl (· + ·) 0
def seal' (b : ByteArray) : ByteArray := let s := sum b; (dbgTraceIfShared "checksum" b).push s
def run (n : Nat) : Nat := (Nat.repeat seal' n (freshBytes n)).size
end checksum

namespace memory
structure Cpu where
  ram : ByteArray
  acc : UInt8
@[noinline] def Cpu.store (c : Cpu) (i : Nat) : Cpu := { c with ram := (dbgTraceIfShared "memory" c.ram).set! i c.acc }
def run (n : Nat) : Nat := Id.run do
  let mut cpu : Cpu := ⟨freshBytes n, 1⟩
  let mut changed := 0
  for i in [0:n] do
    let next := cpu.store i -- here
    if next.ram[i]! != cpu.ram[i]! then changed := changed + 1
    cpu := next
  return changed
end memory

namespace scopes
inductive Term | var (x : Nat) | lam (x : Nat) (b : Term) | app (f a : Term)
def free (bound : HashSet Nat) : Term → Nat
  | .var x => if bound.contains x then 0 else 1
  | .lam x b => free ((dbgTraceIfShared "scopes" bound).insert x) b
  | .app f a => free bound f + free bound a -- here
def build : Nat → Term | 0 => .var 0 | n + 1 => .app (.lam n (build n)) (.var n)
def run (n : Nat) : Nat := free (HashSet.emptyWithCapacity n) (build n)
end scopes

namespace memo
partial def fib (k : Nat) : StateM (HashMap Nat Nat) Nat := do
  if k < 2 then return k
  if let some v := (← get)[k]? then return v
  let v := (← fib (k - 1)) + (← fib (k - 2))
  modify fun m => (dbgTraceIfShared "memo" m).insert k v
  return v
def run (n : Nat) : Nat := (fib n).run' (HashMap.emptyWithCapacity n) |>.run
end memo

namespace optionRow
def run (n : Nat) : Nat := Id.run do
  let mut rows := freshGrid n
  for i in [0:n] do
    if let some row := rows[i]? then
      rows := rows.set! i ((dbgTraceIfShared "optionRow" row).push i) -- here
  return rows.size
end optionRow

namespace takenRow
def run (n : Nat) : Nat := Id.run do
  let mut rows := freshGrid n
  for i in [0:n] do
    let row := rows[i]!
    rows := rows.set! i #[]
    rows := rows.set! i ((dbgTraceIfShared "takenRow" row).push i)
  return rows.size
end takenRow

namespace thunk
def run (n : Nat) : Nat :=
  let xs := fresh n
  let total := Thunk.mk fun _ => xs.foldl (· + ·) 0
  let ys := (dbgTraceIfShared "thunk" xs).push 1 -- here
  if ys[1]! > 0 then total.get else 0
end thunk

namespace handlers
structure Rule where
  apply : Array Nat → Array Nat
  name : String
@[noinline] def rules (n : Nat) : List Rule :=
  [⟨fun xs => (dbgTraceIfShared "handlers" xs).push n, "push"⟩, ⟨fun xs => xs, "keep"⟩]
def run (n : Nat) : Nat := ((rules n).foldl (fun xs r => r.apply xs) (fresh n)).size
end handlers

namespace converge
@[noinline] def untilSame (f : Array Nat → Array Nat) (xs : Array Nat) : Nat → Array Nat
  | 0 => xs
  | k + 1 => let ys := f xs; if ys == xs then xs else untilSame f ys k
def run (n : Nat) : Nat :=
  (untilSame (fun xs => (dbgTraceIfShared "converge" xs).push n) (fresh n) n).size -- here
end converge

namespace fork
structure Game where
  board : Array Nat
  saved : Array Nat
@[noinline] def Game.start (n : Nat) : Game := let b := fresh n; ⟨b, b⟩
def run (n : Nat) : Nat :=
  let g := Game.start n
  let board := (dbgTraceIfShared "fork" g.board).set! 0 9 -- here
  g.saved[board[1]!]!
end fork

namespace halves
@[noinline] def split (xs : Array Nat) : Array Nat × Array Nat := (xs.extract 0 2, xs.extract 2 xs.size)
def run (n : Nat) : Nat :=
  let (l, r) := split (fresh n)
  let l := (dbgTraceIfShared "halves" l).push 1
  r[l.size]!
end halves

namespace mapInPlace
def normalise (xs : Array Nat) : Array Nat × Array Nat :=
  (xs, (dbgTraceIfShared "mapInPlace" xs).map (· + 1)) -- here
def run (n : Nat) : Nat := (normalise (fresh n)).2[0]!
end mapInPlace

namespace perms
def ψ₁ {k : Nat} (v : Vector Nat k) : Nat → Nat
  | 0 => v[0]!
  | d + 1 => ψ₁ ((dbgTraceIfShared "perms" v).set! d 0) d + ψ₁ v d -- here
def run (n : Nat) : Nat := ψ₁ (Vector.range n) 3
end perms

namespace getter
structure Doc where
  lines : Array String
  cursor : Nat
@[noinline] def Doc.text (d : Doc) : Array String := d.lines
def run (n : Nat) : Nat := Id.run do
  let mut d : Doc := ⟨(fresh n).map toString, 0⟩
  for i in [0:n] do
    let lines := (dbgTraceIfShared "getter" d.text).push (toString i) -- here
    d := if lines.size > 100 then d else { d with lines }
  return d.lines.size
end getter

namespace generic
def fillM {m : Type → Type} [Monad m] (xs : Array Nat) (f : Nat → m Nat) : m (Array Nat) := do
  let mut xs := xs
  for i in [0:xs.size] do
    xs := (dbgTraceIfShared "generic" xs).set! i (← f i)
  return xs
def run (n : Nat) : IO Nat := return (← fillM (fresh n) fun i => pure (i + 1)).size
end generic

def main (arguments : List String) : IO Unit := do
  let n := 6 + arguments.length
  for run in [adjacency.run, knapsack.run, bestSoFar.run, lexer.run, orElse.run, exceptState.run, trie.run, paths.run,
    inorder.run, heap.run, popTop.run, appendBoth.run, appendRight.run, csv.run, labels.run, checksum.run, memory.run,
    scopes.run, memo.run, optionRow.run, takenRow.run, thunk.run, handlers.run, converge.run, fork.run, halves.run,
    mapInPlace.run, perms.run, getter.run] do
    IO.println (run n)
  for run in [interner.run, sizeFirst.run, snapshot.run, printed.run, generic.run] do
    IO.println (← run n)
