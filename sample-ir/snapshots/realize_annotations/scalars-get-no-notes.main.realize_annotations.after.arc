fn @main() -> int [entry: bb0]
  bb0:
    %0: float [Scalar] = 1
    %1: float [Scalar] = 2
    %2: float [Scalar] = Apply @mean(%0 [own], %1 [own])
    %3: float [Scalar] = 1.5
    %4: bool [Scalar] = %2 == %3
    %6: int [Scalar] = 0
    %7: int [Scalar] = 1
    %8: int [Scalar] = Select %4 ? %6 : %7
    %5: int [Scalar] = %8
    Return %5
