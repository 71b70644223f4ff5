fn @main() -> int [entry: bb0]
  bb0:
    %0: str [FatVal] = "one word, long enough to count"
    %1: Words [RcPtr] = Construct Variant(Words.0)()
    %2: Words [RcPtr] = Construct Variant(Words.1)(%0, %1)
    %3: int [Scalar] = 0
    %4: int [Scalar] = Invoke @total(%2 [borrow], %3 [own]) normal bb1 unwind bb2
  bb1:
    RcDec %2 [HeapPtr]
    %5: int [Scalar] = 30
    %6: bool [Scalar] = %4 == %5
    Branch %6 ? bb3 : bb4
  bb2:
    RcDec %2 [HeapPtr]
    Resume
  bb3:
    %8: int [Scalar] = 0
    Jump bb5(%8)
  bb4:
    %9: int [Scalar] = 1
    Jump bb5(%9)
  bb5: (%7: int)
    Return %7
