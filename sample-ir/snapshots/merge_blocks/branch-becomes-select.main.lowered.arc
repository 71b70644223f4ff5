fn @main() -> int [entry: bb0]
  bb0:
    %0: int [Scalar] = -4
    %1: int [Scalar] = Invoke @sign(%0 [own]) normal bb1 unwind bb2
  bb1:
    %2: int [Scalar] = -1
    %3: bool [Scalar] = %1 == %2
    Branch %3 ? bb3 : bb4
  bb2:
    Resume
  bb3:
    %5: int [Scalar] = 0
    Jump bb5(%5)
  bb4:
    %6: int [Scalar] = 1
    Jump bb5(%6)
  bb5: (%4: int)
    Return %4
