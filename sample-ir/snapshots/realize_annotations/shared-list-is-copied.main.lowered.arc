fn @main() -> int [entry: bb0]
  bb0:
    %0: int [Scalar] = Invoke @both() normal bb1 unwind bb2
  bb1:
    %1: int [Scalar] = 3
    %2: bool [Scalar] = %0 == %1
    Branch %2 ? bb3 : bb4
  bb2:
    Resume
  bb3:
    %4: int [Scalar] = 0
    Jump bb5(%4)
  bb4:
    %5: int [Scalar] = 1
    Jump bb5(%5)
  bb5: (%3: int)
    Return %3
