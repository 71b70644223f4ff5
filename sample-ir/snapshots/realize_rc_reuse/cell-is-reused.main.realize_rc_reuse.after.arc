fn @main() -> int [entry: bb0]
  bb0:
    %0: int [Scalar] = 1
    %1: Chain [RcPtr] = Construct Variant(Chain.0)()
    %2: Chain [RcPtr] = Construct Variant(Chain.1)(%0, %1)
    %3: Chain [RcPtr] = Invoke @bump(%2 [own]) normal bb1 unwind bb2
  bb1:
    %4: int [Scalar] = 2
    %5: Chain [RcPtr] = Construct Variant(Chain.0)()
    %6: Chain [RcPtr] = Construct Variant(Chain.1)(%4, %5)
    %7: bool [Scalar] = %3 == %6
    RcDec %3 [HeapPtr]
    RcDec %6 [HeapPtr]
    Branch %7 ? bb3 : bb4
  bb2:
    Resume
  bb3:
    %9: int [Scalar] = 0
    Jump bb5(%9)
  bb4:
    %10: int [Scalar] = 1
    Jump bb5(%10)
  bb5: (%8: int)
    Return %8
