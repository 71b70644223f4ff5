fn @main() -> int [entry: bb0]
  bb0:
    %0: [int] [RcPtr] = Construct List()
    %1: [int] [RcPtr] = Invoke @append(%0 [own]) normal bb1 unwind bb2
  bb1:
    %2: int [Scalar] = Apply @len(%1 [own])
    %3: int [Scalar] = 1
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
