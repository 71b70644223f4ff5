fn @count_down(%0: int [own]) -> Chain [entry: bb0]
  bb0:
    %1: int [Scalar] = %0
    %2: int [Scalar] = 0
    %3: bool [Scalar] = %1 == %2
    Branch %3 ? bb1 : bb2
  bb1:
    %5: Chain [RcPtr] = Construct Variant(Chain.0)()
    Jump bb3(%5)
  bb2:
    %6: int [Scalar] = %0
    %7: int [Scalar] = %0
    %8: int [Scalar] = 1
    %9: int [Scalar] = %7 - %8
    %26: Chain [RcPtr] = null
    %27: Chain [RcPtr] = Construct Variant(Chain.1)(%6, %26)
    Jump bb4(%9, %27, %27)
  bb3: (%4: Chain)
    Return %4
  bb4: (%12: int, %24: Chain, %25: Chain)
    Jump bb5
  bb5:
    %13: int [Scalar] = %12
    %14: int [Scalar] = 0
    %15: bool [Scalar] = %13 == %14
    Branch %15 ? bb6 : bb7
  bb6:
    %17: Chain [RcPtr] = Construct Variant(Chain.0)()
    Jump bb8(%17)
  bb7:
    %18: int [Scalar] = %12
    %19: int [Scalar] = %12
    %20: int [Scalar] = 1
    %21: int [Scalar] = %19 - %20
    %28: Chain [RcPtr] = null
    %29: Chain [RcPtr] = Construct Variant(Chain.1)(%18, %28)
    Set %25.1 = %29
    Jump bb4(%21, %24, %29)
  bb8: (%16: Chain)
    Set %25.1 = %16
    Return %24
