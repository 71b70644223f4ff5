fn @count_down(%0: int [own]) -> Chain [entry: bb0]
  bb0:
    %1: int [Scalar] = %0
    %2: int [Scalar] = 0
    %3: bool [Scalar] = %1 == %2
    Branch %3 ? bb1 : bb2
  bb1:
    %5: Chain [RcPtr] = Construct Variant(Chain.0)()
    Jump bb3(%5)
  bb2:
    %6: int [Scalar] = %0
    %7: int [Scalar] = %0
    %8: int [Scalar] = 1
    %9: int [Scalar] = %7 - %8
    %10: Chain [RcPtr] = Invoke @count_down(%9 [own]) normal bb4 unwind bb5
  bb3: (%4: Chain)
    Return %4
  bb4:
    %11: Chain [RcPtr] = Construct Variant(Chain.1)(%6, %10)
    Jump bb3(%11)
  bb5:
    Resume
