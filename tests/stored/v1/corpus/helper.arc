fn @helper(%0: str [borrow]) -> int [entry: bb0]
  bb0:
    %1: int [Scalar] = Apply @len(%0 [borrow])
    Return %1
