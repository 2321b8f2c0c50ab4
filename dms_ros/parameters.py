"""The settings as ROS parameters."""

from __future__ import annotations

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node
from rclpy.parameter import Parameter

from dms_core.configuration import FIELDS, flatten, settings_from
from dms_core.settings import Settings
from dms_io.source_names import printable


def as_parameters(settings: Settings) -> list[Parameter]:
    values = flatten(settings.model_dump(exclude_none=True))
    return [Parameter(name, value=value) for name, value in values.items()]


def changes_in(settings: Settings) -> str:
    """For the log, where a file that was meant for another node shows by having had no effect."""
    values = flatten(settings.model_dump())
    values["camera.source"] = printable(settings.camera.source)
    changes = [f"{name}={value}" for name, value in values.items() if value != FIELDS[name].default]
    return ", ".join(changes) or "all at their defaults"


def declare_settings(node: Node) -> Settings:
    """The node must have declared its overrides by itself, so that a mistyped one is seen."""
    given = {name: p.value for name, p in node.get_parameters_by_prefix("").items()}
    settings = settings_from(given)
    for name, value in flatten(settings.model_dump()).items():
        if name in given:
            node.undeclare_parameter(name)
        descriptor = ParameterDescriptor(
            description=FIELDS[name].description, read_only=True, dynamic_typing=value is None
        )
        node.declare_parameter(name, value, descriptor, ignore_override=True)
    return settings
