fn @main() -> int [entry: bb0]
  bb0:
    %1: int [Scalar] = 7
    %2: int [Scalar] = Invoke @pick(%1 [own]) normal bb3 unwind bb4
  bb1:
    %4: str [FatVal] = Apply @ori_catch_recover()
    %5: result<int, str> [Aggregate] = Construct Variant(Result.1)(%4)
    Jump bb2(%5)
  bb2: (%0: result<int, str>)
    %6: bool [Scalar] = Apply @is_err(%0 [own])
    Branch %6 ? bb5 : bb6
  bb3:
    %3: result<int, str> [Aggregate] = Construct Variant(Result.0)(%2)
    Jump bb2(%3)
  bb4:
    Jump bb1
  bb5:
    %8: int [Scalar] = 1
    %9: int [Scalar] = Invoke @pick(%8 [own]) normal bb8 unwind bb9
  bb6:
    %12: bool [Scalar] = false
    Jump bb7(%12)
  bb7: (%7: bool)
    Branch %7 ? bb10 : bb11
  bb8:
    %10: int [Scalar] = 20
    %11: bool [Scalar] = %9 == %10
    Jump bb7(%11)
  bb9:
    Resume
  bb10:
    %14: int [Scalar] = 0
    Jump bb12(%14)
  bb11:
    %15: int [Scalar] = 1
    Jump bb12(%15)
  bb12: (%13: int)
    Return %13
