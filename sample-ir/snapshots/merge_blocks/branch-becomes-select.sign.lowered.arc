fn @sign(%0: int [own]) -> int [entry: bb0]
  bb0:
    %1: int [Scalar] = %0
    %2: int [Scalar] = 0
    %3: bool [Scalar] = %1 < %2
    Branch %3 ? bb1 : bb2
  bb1:
    %5: int [Scalar] = -1
    Jump bb3(%5)
  bb2:
    %6: int [Scalar] = 1
    Jump bb3(%6)
  bb3: (%4: int)
    Return %4
