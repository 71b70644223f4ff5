fn @pick(%0: int [own]) -> int [entry: bb0]
  bb0:
    %1: int [Scalar] = 10
    %2: int [Scalar] = 20
    %3: int [Scalar] = 30
    %4: [int] [RcPtr] = Construct List(%1, %2, %3)
    %5: int [Scalar] = %0
    %6: int [Scalar] = Invoke @__index(%4 [borrow], %5 [own]) normal bb1 unwind bb2
  bb1:
    RcDec %4 [HeapPtr]
    Return %6
  bb2:
    RcDec %4 [HeapPtr]
    Resume
