fn @main() -> int [entry: bb0]
  bb0:
    %0: str [FatVal] = "a greeting that is longer than the fo..."
    %1: str [FatVal] = Invoke @shout(%0 [own]) normal bb1 unwind bb2
  bb1:
    %2: str [FatVal] = %1
    %3: () [Scalar] = Apply @ori_print(%2 [own])
    %4: str [FatVal] = %1
    %5: int [Scalar] = Apply @len(%4 [own])
    %6: int [Scalar] = 100
    %7: bool [Scalar] = %5 > %6
    Branch %7 ? bb3 : bb4
  bb2:
    Resume
  bb3:
    %9: int [Scalar] = 0
    Jump bb5(%9)
  bb4:
    %10: str [FatVal] = %1
    %11: int [Scalar] = Apply @len(%10 [own])
    Jump bb5(%11)
  bb5: (%8: int)
    Return %8
