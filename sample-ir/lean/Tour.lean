/- `arctui step Tour.lean` shows each function at every pass, and `arctui check Tour.lean` finds the copy. -/

inductive Tree where
  | leaf
  | node (left : Tree) (key : Nat) (right : Tree)

/-- `resetReuse` and `expandResetReuse` make this rebuild its path in place, unless the tree is shared. -/
def Tree.insert (tree : Tree) (key : Nat) : Tree :=
  match tree with
  | .leaf => .node .leaf key .leaf
  | .node left here right =>
    if key < here then .node (left.insert key) here right
    else .node left here (right.insert key)

/-- `inferBorrow` finds that this only reads its tree. -/
def Tree.size : Tree → Nat
  | .leaf => 0
  | .node left _ right => left.size + 1 + right.size

/-- `before` is read after the update, so every turn copies the whole array. -/
def rise (samples : Array Nat) : Array Nat × Nat := Id.run do
  let mut samples := samples
  let mut moved := 0
  for i in [1:samples.size] do
    let before := samples
    samples := samples.set! i (samples[i - 1]! + 1)
    if samples[i]! != before[i]! then moved := moved + 1
  return (samples, moved)
