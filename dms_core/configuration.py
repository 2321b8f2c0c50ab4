"""Settings from a YAML file, `--set` and ROS parameters, all as flat dotted names."""

from __future__ import annotations

import difflib
from pathlib import Path
from typing import Any, Iterable, Mapping

import yaml
from pydantic.fields import FieldInfo

from dms_core.documents import parse_yaml, read_yaml, validated
from dms_core.errors import InputError
from dms_core.settings import Settings

FIELDS: dict[str, FieldInfo] = {
    f"{section}.{name}": field
    for section, values in Settings()
    for name, field in type(values).model_fields.items()
}
# rclpy's own parameters, which may share a file with ours.
ROS_PARAMETERS = ("use_sim_time", "start_type_description_service", "qos_overrides")


def flatten(tree: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in tree.items():
        name = f"{prefix}{key}"
        if isinstance(value, dict) and name in Settings.model_fields:
            flat.update(flatten(value, f"{name}."))
        elif value is not None or name not in Settings.model_fields:
            flat[name] = value
    return flat


def settings_from(flat: Mapping[str, Any]) -> Settings:
    tree: dict[str, dict[str, Any]] = {}
    for name, value in flat.items():
        if name.split(".")[0] in ROS_PARAMETERS:
            continue
        if name not in FIELDS:
            nearest = difflib.get_close_matches(name, FIELDS, n=1, cutoff=0.5)
            hint = f"did you mean '{nearest[0]}'?" if nearest else "see docs/settings.md"
            raise InputError(f"unknown setting '{name}'; {hint}")
        section, key = name.split(".")
        tree.setdefault(section, {})[key] = value
    return validated(Settings, tree, "setting")


def changed(settings: Settings, section: str, **values: Any) -> Settings:
    part = getattr(settings, section).model_copy(update=values)
    return settings.model_copy(update={section: part})


def read_settings_file(path: Path) -> dict[str, Any]:
    """Takes a ROS parameter file, or the same sections without its two outer keys."""
    content = read_yaml(path)
    nodes = [key for key, value in content.items() if _holds_ros_parameters(value)]
    if not nodes:
        return flatten(content)
    if list(content) != ["/**"] or len(content["/**"]) > 1:
        raise InputError(f"{path}: put every setting under '/**:' and 'ros__parameters:'")
    parameters = content["/**"]["ros__parameters"] or {}
    if not isinstance(parameters, dict):
        raise InputError(f"{path}: expected 'name: value' lines under 'ros__parameters:'")
    return flatten(parameters)


def _holds_ros_parameters(value: Any) -> bool:
    return isinstance(value, dict) and "ros__parameters" in value


def parse_assignment(assignment: str) -> tuple[str, Any]:
    name, equals, text = (part.strip() for part in assignment.partition("="))
    if not equals:
        raise InputError(f"--set expects KEY=VALUE, not '{assignment}'")
    if name in FIELDS and FIELDS[name].annotation is str:
        return name, text  # A path or a pipeline is not YAML.
    try:
        return name, parse_yaml(text)
    except yaml.YAMLError as error:
        raise InputError(f"setting {name}: cannot read the value '{text}'") from error


def load_settings(
    file: Path | None = None,
    assignments: Iterable[str] = (),
    overrides: Mapping[str, Any] | None = None,
) -> Settings:
    """Each source overrides those before it."""
    flat = read_settings_file(file) if file else {}
    flat.update(parse_assignment(assignment) for assignment in assignments)
    flat.update(overrides or {})
    return settings_from(flat)
