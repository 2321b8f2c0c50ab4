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


def _nodes(context: LaunchContext) -> list[Node]:
    given = context.launch_configurations

    def is_on(name: str) -> bool:
        return given[name].lower() in ("true", "1")

    params_file = Path(given["params_file"]).expanduser()
    if not params_file.is_file():  # launch_ros would only warn, and run on the defaults.
        raise FileNotFoundError(f"params_file: there is no file {params_file}")
    overrides: dict[str, Any] = {"use_sim_time": is_on("use_sim_time")}
    if given["source"]:
        overrides["camera.source"] = ParameterValue(given["source"], value_type=str)
    remappings = [("vehicle_state", given["vehicle_topic"]), ("road_signs", given["signs_topic"])]
    names = ["face", "gaze", "zone", "monitor", "markers"]
    image = given["image_topic"]
    if image:
        folder, slash, _ = image.rpartition("/")
        remappings += [("image_raw", image), ("camera_info", f"{folder}{slash}camera_info")]
    else:
        names.append("camera")
    nodes = [
        Node(
            package="dms",
            executable=name,
            namespace=given["namespace"],
            parameters=[str(params_file), overrides],
            remappings=remappings,
            additional_env=_ALLOCATOR,
            output="screen",
            on_exit=Shutdown() if name == "camera" and is_on("stop_with_camera") else None,
        )
        for name in names
    ]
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
