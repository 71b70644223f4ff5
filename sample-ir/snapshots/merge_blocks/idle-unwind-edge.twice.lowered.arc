fn @twice(%0: int [own]) -> int [entry: bb0]
  bb0:
    %1: int [Scalar] = %0
    %2: int [Scalar] = Invoke @once(%1 [own]) normal bb1 unwind bb2
  bb1:
    %3: int [Scalar] = Invoke @once(%2 [own]) normal bb3 unwind bb4
  bb2:
    Resume
  bb3:
    Return %3
  bb4:
    Resume
