fn @main() -> int [entry: bb0]
  bb0:
    %0: float [Scalar] = 1
    %1: float [Scalar] = 2
    %2: float [Scalar] = Invoke @mean(%0 [own], %1 [own]) normal bb1 unwind bb2
  bb1:
    %3: float [Scalar] = 1.5
    %4: bool [Scalar] = %2 == %3
    Branch %4 ? bb3 : bb4
  bb2:
    Resume
  bb3:
    %6: int [Scalar] = 0
    Jump bb5(%6)
  bb4:
    %7: int [Scalar] = 1
    Jump bb5(%7)
  bb5: (%5: int)
    Return %5
