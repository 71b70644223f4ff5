fn @thrice(%0: str [own]) -> [str] [entry: bb0]
  bb0:
    %1: str [FatVal] = %0
    %2: str [FatVal] = %0
    %3: str [FatVal] = %0
    %4: [str] [RcPtr] = Construct List(%1, %2, %3)
    Return %4
