fn @mean(%0: float [own], %1: float [own]) -> float [entry: bb0]
  bb0:
    %2: float [Scalar] = %0
    %3: float [Scalar] = %1
    %4: float [Scalar] = %2 + %3
    %5: float [Scalar] = 2
    %6: float [Scalar] = %4 / %5
    Return %6
