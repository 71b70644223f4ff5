fn @choose(%0: bool [own], %1: str [own], %2: str [own]) -> str [entry: bb0]
  bb0:
    Branch %0 ? bb1 : bb2
  bb1:
    RcDec %2 [FatPtr]
    Jump bb3(%1)
  bb2:
    Jump bb3(%2)
  bb3: (%3: str)
    Return %3

fn @main() -> int [entry: bb0]
  bb0:
    %0: bool [Scalar] = false
    %1: str [FatVal] = "the route along the coastline"
    %2: str [FatVal] = "the route over the sandbar"
    %3: str [FatVal] = Apply @choose(%0 [own], %1 [own], %2 [own])
    %4: int [Scalar] = Apply @len(%3 [borrow])
    RcDec %3 [FatPtr]
    Return %4
