/- Lean 4.33's `Array.ugetBorrowed._boxed` returns an element with no reference. Through a closure of it, a string that an
array still holds looks unshared, and `push` changes it inside the array. Both lines should end in `#[kept 0]`. -/

abbrev Getter := (xs : Array String) → (i : USize) → i.toNat < xs.size → String

@[noinline] unsafe def pushed (get : Getter) (xs : Array String) : String := (get xs 0 lcProof).push '!'

unsafe def main (arguments : List String) : IO Unit := do
  for (name, get) in [("uget", (@Array.uget String : Getter)), ("ugetBorrowed", @Array.ugetBorrowed String)] do
    let cell ← IO.mkRef #[s!"kept {arguments.length}"]
    -- These are never released, so that the string is not freed twice.
    Runtime.forget (pushed get (← cell.get))
    IO.println s!"{name}: {← cell.get}"
    Runtime.forget cell
