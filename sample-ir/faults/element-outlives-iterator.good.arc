fn @main() -> int [entry: bb0]
  bb0:
    %0: str [FatVal] = "the first name on the crew list"
    %1: [str] [RcPtr] = Construct List(%0)
    %2: int [Scalar] = Apply @iter(%1 [own])
    %3: str [FatVal] = 0
    %4: int [Scalar] = Apply @__iter_next(%2 [own], %3 [borrow])
    %5: str [FatVal] = Project %4.1
    RcInc %5 [FatPtr]
    %6: () [Scalar] = Apply @ori_iter_drop(%2 [own])
    %7: int [Scalar] = Apply @len(%5 [borrow])
    RcDec %5 [FatPtr]
    Return %7
