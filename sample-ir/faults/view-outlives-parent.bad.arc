fn @berth_name(%0: Berth [own]) -> str [entry: bb0]
  bb0:
    %1: str [FatVal] = Project %0.0
    RcDec %0 [AggFields]
    Return %1

fn @main() -> int [entry: bb0]
  bb0:
    %0: str [FatVal] = "the deep berth by the crane"
    %1: int [Scalar] = 4
    %2: Berth [Aggregate] = Construct Struct(Berth)(%0, %1)
    %3: str [FatVal] = Apply @berth_name(%2 [own])
    %4: int [Scalar] = Apply @len(%3 [borrow])
    RcDec %3 [FatPtr]
    Return %4
