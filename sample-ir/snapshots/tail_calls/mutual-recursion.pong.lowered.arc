fn @pong(%0: int [own]) -> bool [entry: bb0]
  bb0:
    %1: int [Scalar] = %0
    %2: int [Scalar] = 0
    %3: bool [Scalar] = %1 != %2
    Branch %3 ? bb1 : bb2
  bb1:
    %5: int [Scalar] = %0
    %6: int [Scalar] = 1
    %7: int [Scalar] = %5 - %6
    %8: bool [Scalar] = Invoke @ping(%7 [own]) normal bb4 unwind bb5
  bb2:
    %9: bool [Scalar] = false
    Jump bb3(%9)
  bb3: (%4: bool)
    Return %4
  bb4:
    Jump bb3(%8)
  bb5:
    Resume
