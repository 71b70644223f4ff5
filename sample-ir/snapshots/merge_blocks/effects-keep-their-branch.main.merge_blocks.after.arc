fn @main() -> int [entry: bb0]
  bb0:
    %0: bool [Scalar] = true
    %1: int [Scalar] = Apply @warn(%0 [own])
    %2: int [Scalar] = 1
    %3: bool [Scalar] = %1 == %2
    %5: int [Scalar] = 0
    %6: int [Scalar] = 1
    %7: int [Scalar] = Select %3 ? %5 : %6
    %4: int [Scalar] = %7
    Return %4
