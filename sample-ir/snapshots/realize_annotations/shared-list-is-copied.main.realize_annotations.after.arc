fn @main() -> int [entry: bb0]
  bb0:
    %0: int [Scalar] = Apply @both()
    %1: int [Scalar] = 3
    %2: bool [Scalar] = %0 == %1
    %4: int [Scalar] = 0
    %5: int [Scalar] = 1
    %6: int [Scalar] = Select %2 ? %4 : %5
    %3: int [Scalar] = %6
    Return %3
