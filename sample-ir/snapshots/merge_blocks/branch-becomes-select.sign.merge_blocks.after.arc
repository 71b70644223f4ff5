fn @sign(%0: int [own]) -> int [entry: bb0]
  bb0:
    %1: int [Scalar] = %0
    %2: int [Scalar] = 0
    %3: bool [Scalar] = %1 < %2
    %5: int [Scalar] = -1
    %6: int [Scalar] = 1
    %7: int [Scalar] = Select %3 ? %5 : %6
    %4: int [Scalar] = %7
    Return %4
