fn @banner() -> int [entry: bb0]
  bb0:
    %0: str [FatVal] = "fog expected before the morning tide"
    %1: str [FatVal] = %0
    %2: int [Scalar] = Apply @len(%1 [own])
    Return %2
