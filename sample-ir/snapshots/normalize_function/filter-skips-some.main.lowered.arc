fn @main() -> int [entry: bb0]
  bb0:
    %0: int [Scalar] = 1
    %1: int [Scalar] = 2
    %2: int [Scalar] = 3
    %3: int [Scalar] = 4
    %4: Chain [RcPtr] = Construct Variant(Chain.0)()
    %5: Chain [RcPtr] = Construct Variant(Chain.1)(%3, %4)
    %6: Chain [RcPtr] = Construct Variant(Chain.1)(%2, %5)
    %7: Chain [RcPtr] = Construct Variant(Chain.1)(%1, %6)
    %8: Chain [RcPtr] = Construct Variant(Chain.1)(%0, %7)
    %9: Chain [RcPtr] = Invoke @evens(%8 [own]) normal bb1 unwind bb2
  bb1:
    %10: Chain [RcPtr] = Invoke @evens(%9 [own]) normal bb3 unwind bb4
  bb2:
    Resume
  bb3:
    %11: Chain [RcPtr] = Construct Variant(Chain.0)()
    %12: bool [Scalar] = %10 != %11
    Branch %12 ? bb5 : bb6
  bb4:
    Resume
  bb5:
    %14: int [Scalar] = 0
    Jump bb7(%14)
  bb6:
    %15: int [Scalar] = 1
    Jump bb7(%15)
  bb7: (%13: int)
    Return %13
