fn @triangle(%0: int [own]) -> int [entry: bb0]
  bb0:
    %1: int [Scalar] = 0
    %2: int [Scalar] = 0
    %3: int [Scalar] = %0
    %4: int [Scalar] = 1
    %5: int [Scalar] = 0
    %6: range<int> [Scalar] = Construct Tuple(%2, %3, %4, %5)
    %7: int [Scalar] = Project %6.0
    %8: int [Scalar] = Project %6.1
    %9: int [Scalar] = Project %6.2
    Jump bb1(%7, %1)
  bb1: (%10: int, %11: int)
    %14: bool [Scalar] = %10 < %8
    Branch %14 ? bb4 : bb5
  bb2: (%12: int)
    %19: int [Scalar] = %10 + %9
    Jump bb1(%19, %12)
  bb3: (%13: int)
    %20: () [Scalar] = ()
    %21: int [Scalar] = %13
    Return %21
  bb4:
    %15: int [Scalar] = %11
    %16: int [Scalar] = %10
    %17: int [Scalar] = %15 + %16
    %18: () [Scalar] = ()
    Jump bb2(%17)
  bb5:
    Jump bb3(%11)
