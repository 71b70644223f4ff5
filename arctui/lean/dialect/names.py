"""What a compiled function's name says of where it comes from."""

import re

# Compiled when first used, since every command loads this.
_SPECIALISED_AT = r"\._at_?\."
_PRIVATE = r"^_private\..*?\.0\."
_MADE = r"(?:\.(?:_?spec_\d+|_(?:e?lam|e?lambda|closed|boxed_const)_\d+|_redArg|_rarg|_boxed|_unsafe_rec|_override))+$"
_LAMBDA = r"\._lam_\d+(?:\._boxed)?$"
_BY_THE_WAY = r"\.(?:_boxed|_(?:closed|boxed_const)_\d+)$|\.(?:ctorIdx|toCtorIdx|ctorElim|elim|noConfusion)\b"


def written_as(function: str) -> str:
    """A specialisation counts as part of the definition that it was made for, whose loop body it often holds."""
    return re.sub(_MADE, "", telling_end(function))


def made_from(function: str) -> str:
    return written_as(re.split(_SPECIALISED_AT, function)[0])


def telling_end(function: str) -> str:
    """Without what it is a specialisation of, or the module that it is private to."""
    return re.sub(_PRIVATE, "", re.split(_SPECIALISED_AT, function)[-1])


def short_name(function: str) -> str:
    end = telling_end(function)
    return end if end == function else f"…{end}"


def is_by_the_way(function: str) -> bool:
    """Whether it is a wrapper, a constant or a type's helper, which few want to see first."""
    return bool(re.search(_BY_THE_WAY, function))


def is_specialised(function: str) -> bool:
    return bool(re.search(_SPECIALISED_AT, function))


def is_lambda(function: str) -> bool:
    return bool(re.search(_LAMBDA, function))


def wrapper_of(function: str) -> str:
    """What a closure of it calls, which owns every argument."""
    return f"{function}._boxed"


def reduced(function: str) -> str:
    """Where its body goes if some parameters are unused. It then only calls that."""
    return f"{function}._redArg"


def unwrapped(function: str) -> str:
    return function.removesuffix(wrapper_of("")).removesuffix(reduced(""))
