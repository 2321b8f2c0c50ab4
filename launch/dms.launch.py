"""The monitor on a camera, or on an image topic that another driver publishes."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

_CONFIG = Path(__file__).parents[1] / "config"
_ARGUMENTS = {
    "source": ("", "A device, GStreamer pipeline, URL or recording; empty for camera.source"),
    "image_topic": ("", "Use these images, and the camera_info beside them, not the camera node"),
    "other_sources": ("", "More cameras, as devices or URLs parted by commas"),
    "other_image_topics": ("", "More cameras, as image topics parted by commas"),
    "other_params_file": ("", "Their settings, if the calibration or the seat region differs"),
    "profile": ("", "The driver's profile; empty for profile.name"),
    "vehicle_topic": ("vehicle_state", "dms_msgs/VehicleState"),
    "signs_topic": ("road_signs", "dms_msgs/RoadSigns"),
    "params_file": (str(_CONFIG / "dms.yaml"), "The settings"),
    "namespace": ("dms", "The nodes' namespace"),
    "use_sim_time": ("false", "Follow /clock; the camera node publishes it for a recording"),
    "rviz": ("false", "Open RViz with the ready layout"),
    "stop_with_camera": ("false", "Shut down when the camera node exits"),
}
# With glibc's defaults, every large image is mapped and unmapped afresh, which triples latency.
_ALLOCATOR = {"MALLOC_MMAP_THRESHOLD_": "33554432", "MALLOC_TRIM_THRESHOLD_": "134217728"}


def _existing(name: str, path: str) -> str:
    file = Path(path).expanduser()
    if not file.is_file():  # launch_ros would only warn, and run on the defaults.
        raise FileNotFoundError(f"{name}: there is no file {file}")
    return str(file)


def _nodes(context: LaunchContext) -> list[Node]:
    given = context.launch_configurations

    def is_on(name: str) -> bool:
        return given[name].lower() in ("true", "1")

    def listed(name: str) -> list[str]:
        return [part.strip() for part in given[name].split(",") if part.strip()]

    def node(name: str, below: str, file: str, own: dict[str, Any], **options: Any) -> Node:
        return Node(
            package="dms",
            executable=name,
            namespace=f"{given['namespace'].rstrip('/')}/{below}" if below else given["namespace"],
            parameters=[file, {"use_sim_time": is_on("use_sim_time"), **own}],
            additional_env=_ALLOCATOR,
            output="screen",
            **options,
        )

    def camera(below: str, file: str, source: str, image: str) -> list[Node]:
        own = {"camera.source": ParameterValue(source, value_type=str)} if source else {}
        if below:
            own["camera.frame_id"] = f"dms_{below}_optical"
        folder, slash, _ = image.rpartition("/")
        images = [("image_raw", image), ("camera_info", f"{folder}{slash}camera_info")]
        face = node("face", below, file, own, remappings=images if image else [])
        nodes = [face, node("gaze", below, file, own)]
        if not image:
            on_exit = Shutdown() if is_on("stop_with_camera") and not below else None
            nodes.append(node("camera", below, file, own, remappings=car, on_exit=on_exit))
        return nodes

    params_file, image = _existing("params_file", given["params_file"]), given["image_topic"]
    other_file = _existing("other_params_file", given["other_params_file"] or params_file)
    car = [("vehicle_state", given["vehicle_topic"]), ("road_signs", given["signs_topic"])]
    nodes, gaze_topics = camera("", params_file, given["source"], image), ["gaze"]
    others = [(source, "") for source in listed("other_sources")]
    others += [("", topic) for topic in listed("other_image_topics")]
    for number, (source, topic) in enumerate(others, 2):
        nodes += camera(f"camera{number}", other_file, source, topic)
        gaze_topics.append(f"camera{number}/gaze")
    shared: dict[str, Any] = {"zone.gaze_topics": gaze_topics} if others else {}
    if given["profile"]:
        shared["profile.name"] = ParameterValue(given["profile"], value_type=str)
    for name in ("zone", "monitor", "markers"):
        nodes.append(node(name, "", params_file, shared, remappings=car))
    if is_on("rviz"):
        rviz = Node(
            package="rviz2",
            executable="rviz2",
            namespace=given["namespace"],
            arguments=["-d", str(_CONFIG / "dms.rviz")],
            parameters=[{"use_sim_time": is_on("use_sim_time")}],
            remappings=[("/dms/markers", "markers"), ("/dms/image_raw", image or "image_raw")],
        )
        nodes.append(rviz)
    return nodes


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in _ARGUMENTS.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=_nodes)])
