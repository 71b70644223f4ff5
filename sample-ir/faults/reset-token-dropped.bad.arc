fn @bump(%0: Node [own], %1: bool [own]) -> Node [entry: bb0]
  bb0:
    %2: int [Scalar] = Project %0.1
    %3 = Reset %0
    Branch %1 ? bb1 : bb2
  bb1:
    %4: Node [RcPtr] = Reuse %3 Variant(Node.1)(%2)
    Return %4
  bb2:
    %5: Node [RcPtr] = Construct Variant(Node.0)()
    Return %5

fn @main() -> int [entry: bb0]
  bb0:
    %0: int [Scalar] = 7
    %1: Node [RcPtr] = Construct Variant(Node.1)(%0)
    %2: bool [Scalar] = false
    %3: Node [RcPtr] = Apply @bump(%1 [own], %2 [own])
    RcDec %3 [HeapPtr]
    Return %0
