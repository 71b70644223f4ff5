fn @main() -> int [entry: bb0]
  bb0:
    %0: int [Scalar] = 8
    %1: [int] [RcPtr] = Construct List(%0, %0)
    %2: int [Scalar] = Apply @iter(%1 [own])
    %3: int [Scalar] = 0
    %4: int [Scalar] = Apply @__iter_next(%2 [own], %3 [borrow])
    %5: int [Scalar] = Project %4.0
    %6: bool [Scalar] = %5 != %3
    Branch %6 ? bb1 : bb2
  bb1:
    %7: int [Scalar] = Project %4.1
    Return %7
  bb2:
    %9: () [Scalar] = Apply @ori_iter_drop(%2 [own])
    Return %3
