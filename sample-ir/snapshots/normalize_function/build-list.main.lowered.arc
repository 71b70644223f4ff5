fn @main() -> int [entry: bb0]
  bb0:
    %0: int [Scalar] = 3
    %1: Chain [RcPtr] = Invoke @count_down(%0 [own]) normal bb1 unwind bb2
  bb1:
    %2: int [Scalar] = 3
    %3: int [Scalar] = 2
    %4: Chain [RcPtr] = Invoke @count_down(%3 [own]) normal bb3 unwind bb4
  bb2:
    Resume
  bb3:
    %5: Chain [RcPtr] = Construct Variant(Chain.1)(%2, %4)
    %6: bool [Scalar] = %1 == %5
    Branch %6 ? bb5 : bb6
  bb4:
    Resume
  bb5:
    %8: int [Scalar] = 0
    Jump bb7(%8)
  bb6:
    %9: int [Scalar] = 1
    Jump bb7(%9)
  bb7: (%7: int)
    Return %7
