fn @ping(%0: int [own]) -> bool [entry: bb0]
  bb0:
    %1: int [Scalar] = %0
    %2: int [Scalar] = 0
    %3: bool [Scalar] = %1 == %2
    Branch %3 ? bb1 : bb2
  bb1:
    %5: bool [Scalar] = true
    Jump bb3(%5)
  bb2:
    %6: int [Scalar] = %0
    %7: int [Scalar] = 1
    %8: int [Scalar] = %6 - %7
    %9: bool [Scalar] = Invoke @pong(%8 [own]) normal bb4 unwind bb5
  bb3: (%4: bool)
    Return %4
  bb4:
    Jump bb3(%9)
  bb5:
    Resume
