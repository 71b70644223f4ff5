fn @main() -> int [entry: bb0]
  bb0:
    %0: int [Scalar] = 2
    %1: str [FatVal] = ""
    %2: int [Scalar] = Invoke @idle(%0 [own], %1 [borrow]) normal bb1 unwind bb2
  bb1:
    %3: int [Scalar] = 0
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
