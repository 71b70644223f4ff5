fn @twice(%0: int [own]) -> int [entry: bb0]
  bb0:
    %1: int [Scalar] = %0
    %2: int [Scalar] = Apply @once(%1 [own])
    %3: int [Scalar] = Apply @once(%2 [own])
    Return %3
