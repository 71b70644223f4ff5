fn @idle(%0: int [own], %1: str [own]) -> int [entry: bb0]
  bb0:
    %2: int [Scalar] = %0
    %3: int [Scalar] = 0
    %4: bool [Scalar] = %2 == %3
    Branch %4 ? bb1 : bb2
  bb1:
    %6: int [Scalar] = 0
    Jump bb3(%6)
  bb2:
    %7: int [Scalar] = %0
    %8: int [Scalar] = 1
    %9: int [Scalar] = %7 - %8
    %10: str [FatVal] = "a note that nobody ever reads"
    %11: int [Scalar] = Invoke @idle(%9 [own], %10 [own]) normal bb4 unwind bb5
  bb3: (%5: int)
    Return %5
  bb4:
    Jump bb3(%11)
  bb5:
    Resume
