fn @main() -> int [entry: bb0]
  bb0:
    %0: int [Scalar] = 4
    %1: int [Scalar] = 0
    %2: int [Scalar] = Invoke @sum_to(%0 [own], %1 [own]) normal bb1 unwind bb2
  bb1:
    %3: int [Scalar] = 10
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
