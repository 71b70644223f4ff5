"""The settings that hold for a target: the user's own `arctui.toml`, overlaid by the one nearest the target."""

import os
from pathlib import Path

from arctui.support.config import FILE_NAME, Config, nearest_folder, read_toml, user_folder
from arctui.support.errors import ArctuiError
from arctui.support.files import ancestors
from arctui.support.stored import unknown_value
from arctui.targets.registry import known_engines, known_rules


def read_config(folder: Path) -> Config:
    path = folder / FILE_NAME
    if not os.path.isfile(path):
        return Config()
    config = read_toml(path, Config)
    engines = known_engines()
    if config.engine is not None and config.engine not in engines:
        raise ArctuiError(f"{path}: {unknown_value(config.engine, 'engine')}")
    owners = [name for name, traits in engines.items() if traits.compiles]
    if config.baselines_by is not None and config.baselines_by not in owners:
        raise ArctuiError(f"{path}: {unknown_value(config.baselines_by, 'baselines_by')}")
    if config.rules is not None and config.rules not in known_rules():
        raise ArctuiError(f"{path}: {unknown_value(config.rules, 'rules')}")
    return config


def declaring_folder(target: Path) -> Path | None:
    """The nearest that says whose baselines lie below it."""
    return next((folder for folder in ancestors(target) if read_config(folder).baselines_by), None)


def _rules_of_baselines(project: Config) -> str | None:
    """Below a corpus's root, IR is that of the engine whose baselines they are."""
    if project.baselines_by is None:
        return None
    choice = known_engines()[project.baselines_by].rules
    return choice.candidates[0].name if choice.is_the_engines else None


def load_config(target: Path) -> Config:
    """Only a project's file picks the engine and the rules; the user's file adds looks, keys and builtins."""
    user = read_config(user_folder())
    folder = nearest_folder(target)
    project = read_config(folder) if folder else Config()
    return Config(
        engine=project.engine,
        rules=project.rules or _rules_of_baselines(project),
        theme=project.theme or user.theme,
        keys=user.keys | project.keys,
        builtins=user.builtins | project.builtins,
    )
