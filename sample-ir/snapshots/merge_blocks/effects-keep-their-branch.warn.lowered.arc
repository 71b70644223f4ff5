fn @warn(%0: bool [own]) -> int [entry: bb0]
  bb0:
    %1: bool [Scalar] = %0
    Branch %1 ? bb1 : bb2
  bb1:
    %3: str [FatVal] = "low water"
    %4: () [Scalar] = Apply @ori_print(%3 [own])
    %5: int [Scalar] = 1
    Jump bb3(%5)
  bb2:
    %6: int [Scalar] = 0
    Jump bb3(%6)
  bb3: (%2: int)
    Return %2
