"""The rules that a verdict was reached under, in words."""

from collections.abc import Iterable

from arctui.ir.rules import RuleChoice, Rules
from arctui.report.styled import Line, line

_SHOWN_CHOICES = 4


def rules_name(choices: Iterable[RuleChoice]) -> str | None:
    """If one set of rules holds for them all."""
    names = {rules.name for choice in choices for rules in choice.candidates}
    return names.pop() if len(names) == 1 else None


def short_rules(choices: Iterable[RuleChoice]) -> str:
    """Such as `latest`, or `open (latest or april)`."""
    return ", ".join(dict.fromkeys(map(_short, choices)))


def _short(choice: RuleChoice) -> str:
    names = " or ".join(rules.name for rules in choice.candidates)
    return f"open ({names})" if choice.is_open else names


def _in_full(choice: RuleChoice) -> str:
    if choice.is_open:
        return f"{_short(choice)}; --rules or arctui.toml can name them"
    return f"{_short(choice)}, since {choice.basis}" if choice.basis else _short(choice)


def rules_lines(choices: Iterable[RuleChoice]) -> list[Line]:
    """The programs of a folder may each have evidence of their own, and then only the names are given."""
    choices = list(choices)
    texts = list(dict.fromkeys(map(_in_full, choices)))
    if len(texts) > _SHOWN_CHOICES:
        texts = [f"{short_rules(choices)}; --json gives each function's, and why"]
    return [line(("rules: ", "muted"), text) for text in texts]


def rules_of_run(choice: RuleChoice, followed: Rules) -> str:
    """A run has to follow one set of rules, even where nothing names one."""
    return f"{followed.name}, since they fit the IR best" if choice.is_open else _in_full(choice)
