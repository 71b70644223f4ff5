fn @main() -> int [entry: bb0]
  bb0:
    %0: str [FatVal] = "the name that she sailed under"
    %1: Node [RcPtr] = Construct Struct(Node)(%0)
    %2: str [FatVal] = "the name painted on at refit"
    rc_dec_field %1.0
    Set %1.0 = %2
    RcDec %1 [HeapPtr]
    %3: int [Scalar] = 0
    Return %3
