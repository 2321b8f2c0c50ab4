"""YAML that people write, checked against a model, with one-line errors."""

from __future__ import annotations

import itertools
from pathlib import Path
from typing import Any, Literal, TypeVar, get_origin

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator

from dms_core.errors import InputError

MAX_YAML_BYTES = 1_000_000
_MAX_VALUES = 500_000  # Aliases can make billions out of a few lines.
_MAX_DEPTH = 50
ModelT = TypeVar("ModelT", bound=BaseModel)


class Document(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True
    )

    @field_validator("*", mode="before")
    @classmethod
    def _as_people_mean_it(cls, value: Any, info: ValidationInfo) -> Any:
        kind = cls.model_fields[str(info.field_name)].annotation
        if isinstance(value, bool) and kind is not bool:
            raise ValueError("true or false makes no sense here")
        is_choice = isinstance(value, str) and get_origin(kind) is Literal
        return value.lower() if is_choice else value


def number(default: float | None, low: float, high: float, description: str) -> Any:
    return Field(default, ge=low, le=high, description=description)


def _check_size(root: yaml.Node) -> None:
    level, total = [root], 0
    for _ in range(_MAX_DEPTH):
        lists = [node.value for node in level if isinstance(node, yaml.SequenceNode)]
        pairs = [node.value for node in level if isinstance(node, yaml.MappingNode)]
        total += sum(map(len, lists + pairs))
        if total > _MAX_VALUES:
            raise yaml.MarkedYAMLError(problem=f"past the limit of {_MAX_VALUES:,} values")
        level = list(itertools.chain(*lists, *itertools.chain(*pairs)))
    if level:
        raise RecursionError


class _Loader(yaml.SafeLoader):
    """Keys stay as they were typed, and a repeated one does not silently replace the first."""

    def construct_document(self, node: yaml.Node) -> Any:
        _check_size(node)
        return super().construct_document(node)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode) or key.value == "<<":
                continue
            if key.value in seen:
                problem = f"'{key.value}' is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(key.value)
            key.tag = self.DEFAULT_SCALAR_TAG  # or the class 00014 would be octal for 12
        return super().construct_mapping(node, deep)


def parse_yaml(text: bytes | str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except RecursionError:
        raise yaml.MarkedYAMLError(problem=f"past the limit of {_MAX_DEPTH} levels") from None


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            text = file.read(MAX_YAML_BYTES + 1)
        if len(text) > MAX_YAML_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_YAML_BYTES:,} bytes")
        content = parse_yaml(text)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except yaml.MarkedYAMLError as error:
        place = (
            f", line {error.problem_mark.line + 1}: not valid YAML" if error.problem_mark else ""
        )
        raise InputError(f"{path}{place}: {error.problem}") from error
    except yaml.YAMLError as error:
        raise InputError(f"{path}: not text; save it as UTF-8") from error
    if not isinstance(content, (dict, type(None))):
        raise InputError(f"{path}: expected 'name: value' lines")
    return content or {}


def validated(model: type[ModelT], content: Any, origin: str) -> ModelT:
    """`origin` starts the error's text."""
    try:
        return model.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(str(part) for part in first["loc"])
        problem = first["msg"].replace("Value error, ", "")
        if first["type"] == "extra_forbidden":
            problem = "no such key"
        elif not isinstance(first["input"], (dict, list)):
            problem += f" (got {first['input']!r})"
        raise InputError(f"{origin} {place}: {problem}") from error
