"""The monitor on a camera, or on an image topic that another driver publishes."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

_CONFIG = Path(__file__).parents[1] / "config"
_ARGUMENTS = {
    "source": ("", "A device, GStreamer pipeline, URL or recording; empty for camera.source"),
    "image_topic": ("", "Use these images, raw or compressed, in place of the camera node"),
    "other_sources": ("", "More cameras, as devices or URLs parted by commas"),
    "other_image_topics": ("", "More cameras, as image topics parted by commas"),
    "other_params_file": ("", "Their settings, if the calibration or the seat region differs"),
    "profile": ("", "The driver's profile; empty for profile.name"),
    "vehicle_topic": ("", "Where the car reports, parted by commas; empty for vehicle.topics"),
    "signs_topic": ("", "Where signs come from, parted by commas; empty for sign_source.topics"),
    "params_file": (str(_CONFIG / "dms.yaml"), "The settings"),
    "namespace": ("dms", "The nodes' namespace"),
    "use_sim_time": ("false", "Follow /clock; the camera node publishes it for a recording"),
    "rviz": ("false", "Open RViz with the ready layout"),
    "chime": ("false", "Sound the warnings"),
    "record": ("", "A folder in which to keep the results, with no pictures"),
    "stop_with_camera": ("false", "Shut down when the camera node exits, and respawn no node"),
}
_RESPAWN_DELAY_S = 0.5
_TRANSPORTS = ("compressed", "ffmpeg", "foxglove", "h264")


def _existing(name: str, path: str) -> str:
    file = Path(path).expanduser()
    if not file.is_file():  # launch_ros would only warn, and run on the defaults.
        raise FileNotFoundError(f"{name}: there is no file {file}")
    return str(file)


def _setting(file: str, section: str, key: str) -> str:
    """Launch may run on a Python that lacks our libraries, so it reads the file by itself."""
    with suppress(yaml.YAMLError, AttributeError, KeyError, TypeError):  # The nodes will say why.
        values = yaml.safe_load(Path(file).read_bytes())["/**"]["ros__parameters"]
        return str(values.get(f"{section}.{key}") or values[section][key])
    return ""


def _is_recording(source: str) -> bool:
    with suppress(OSError):  # A pipeline may be longer than any file's name.
        path = Path(source).expanduser()
        return bool(source) and (path.is_file() or path.is_dir())
    return False


def _image_remappings(image: str) -> list[tuple[str, str]]:
    raw, _, last = image.rpartition("/")
    folder, slash, _ = (raw if raw and last in _TRANSPORTS else image).rpartition("/")
    return [("image_raw", image), ("camera_info", f"{folder}{slash}camera_info")] if image else []


def _nodes(context: LaunchContext) -> list[Node]:
    given = context.launch_configurations

    def is_on(name: str) -> bool:
        return given[name].lower() in ("true", "1")

    def listed(name: str) -> list[str]:
        return [part.strip() for part in given[name].split(",") if part.strip()]

    def node(name: str, below: str, file: str, own: dict[str, Any], **options: Any) -> Node:
        options.setdefault("respawn", not is_on("stop_with_camera"))
        return Node(
            package="dms",
            executable=name,
            namespace=f"{given['namespace'].rstrip('/')}/{below}" if below else given["namespace"],
            parameters=[file, {"use_sim_time": is_on("use_sim_time"), **own}],
            output="screen",
            respawn_delay=_RESPAWN_DELAY_S,
            **options,
        )

    def camera(below: str, file: str, source: str, image: str) -> list[Node]:
        own: dict[str, Any] = dict(car)  # A bag's topics go by the same names.
        if source:
            own["camera.source"] = ParameterValue(source, value_type=str)
        if below:
            own["camera.frame_id"] = f"dms_{below}_optical"
        viewers = ("face",) if below else ("face", "overlay")
        nodes = [node(n, below, file, own, remappings=_image_remappings(image)) for n in viewers]
        nodes.append(node("gaze", below, file, own))
        if not image:
            stops = is_on("stop_with_camera")
            # Respawned, a recording would play again and again.
            ends = stops or _is_recording(source or _setting(file, "camera", "source"))
            on_exit = Shutdown() if stops and not below else None
            nodes.append(node("camera", below, file, own, respawn=not ends, on_exit=on_exit))
        return nodes

    params_file, image = _existing("params_file", given["params_file"]), given["image_topic"]
    other_file = _existing("other_params_file", given["other_params_file"] or params_file)
    topics = {
        "vehicle.topics": listed("vehicle_topic"),
        "sign_source.topics": listed("signs_topic"),
    }
    car = {name: value for name, value in topics.items() if value}
    nodes, gaze_topics = camera("", params_file, given["source"], image), ["gaze"]
    others = [(source, "") for source in listed("other_sources")]
    others += [("", topic) for topic in listed("other_image_topics")]
    for number, (source, topic) in enumerate(others, 2):
        nodes += camera(f"camera{number}", other_file, source, topic)
        gaze_topics.append(f"camera{number}/gaze")
    shared: dict[str, Any] = {**car, "zone.gaze_topics": gaze_topics} if others else dict(car)
    if given["profile"]:
        shared["profile.name"] = ParameterValue(given["profile"], value_type=str)
    names = ["zone", "monitor", "markers"] + ["chime"] * is_on("chime")
    if record := given["record"] or _setting(params_file, "output", "record"):
        shared["output.record"] = ParameterValue(record, value_type=str)
        names.append("recorder")
    nodes += [node(name, "", params_file, shared) for name in names]
    if is_on("rviz"):
        rviz = Node(
            package="rviz2",
            executable="rviz2",
            namespace=given["namespace"],
            arguments=["-d", str(_CONFIG / "dms.rviz")],
            parameters=[{"use_sim_time": is_on("use_sim_time")}],
            remappings=[("/dms/markers", "markers"), ("/dms/overlay", "overlay")],
        )
        nodes.append(rviz)
    return nodes


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in _ARGUMENTS.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=_nodes)])
