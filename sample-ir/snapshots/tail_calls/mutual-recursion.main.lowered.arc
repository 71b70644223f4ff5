fn @main() -> int [entry: bb0]
  bb0:
    %0: int [Scalar] = 4
    %1: bool [Scalar] = Invoke @ping(%0 [own]) normal bb1 unwind bb2
  bb1:
    Branch %1 ? bb3 : bb4
  bb2:
    Resume
  bb3:
    %3: int [Scalar] = 0
    Jump bb5(%3)
  bb4:
    %4: int [Scalar] = 1
    Jump bb5(%4)
  bb5: (%2: int)
    Return %2
