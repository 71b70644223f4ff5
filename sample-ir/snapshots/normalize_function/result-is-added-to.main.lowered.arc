fn @main() -> int [entry: bb0]
  bb0:
    %0: int [Scalar] = 1
    %1: Chain [RcPtr] = Construct Variant(Chain.0)()
    %2: Chain [RcPtr] = Construct Variant(Chain.1)(%0, %1)
    %3: int [Scalar] = Invoke @length(%2 [own]) normal bb1 unwind bb2
  bb1:
    %4: int [Scalar] = 1
    %5: bool [Scalar] = %3 == %4
    Branch %5 ? bb3 : bb4
  bb2:
    Resume
  bb3:
    %7: int [Scalar] = 0
    Jump bb5(%7)
  bb4:
    %8: int [Scalar] = 1
    Jump bb5(%8)
  bb5: (%6: int)
    Return %6
