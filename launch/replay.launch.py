"""The monitor on a bag or a video, on simulated time. It ends when the recording does."""

from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration


def generate_launch_description() -> LaunchDescription:
    monitor = PythonLaunchDescriptionSource(str(Path(__file__).with_name("dms.launch.py")))
    replaying = {
        "source": LaunchConfiguration("bag"),
        "use_sim_time": "true",
        "stop_with_camera": "true",
    }
    return LaunchDescription(
        [
            DeclareLaunchArgument("bag", description="A ROS 2 bag, a video or a folder of frames"),
            IncludeLaunchDescription(monitor, launch_arguments=replaying.items()),
        ]
    )
