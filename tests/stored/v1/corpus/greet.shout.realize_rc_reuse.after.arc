fn @shout(%0: str [borrow]) -> str [entry: bb0]
  bb0:
    %1: str [FatVal] = %0
    %2: str [FatVal] = "!"
    %3: str [FatVal] = %1 + %2
    RcDec %2 [FatPtr]
    Return %3
