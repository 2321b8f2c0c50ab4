"""Builds small packages with the fields of those that the ROS wheels lack."""

import hashlib
import importlib.util
import subprocess
import sys

from dms_io.bags.foreign import FIELDS

PACKAGES = {
    **{
        package: {f"msg/{name}.msg": fields for name, fields in FIELDS[package].items()}
        for package in ("autoware_vehicle_msgs", "vision_msgs")
    },
    "tf2_msgs": {"msg/TFMessage.msg": ["geometry_msgs/TransformStamped[] transforms"]},
    "autoware_adapi_v1_msgs": {
        "msg/MrmRequest.msg": [
            "uint16 CANCEL=1",
            "uint16 DELEGATE=2",
            "string sender",
            "uint16 strategy",
        ],
        "msg/ResponseStatus.msg": ["bool success", "uint16 code", "string message"],
        "srv/SendMrmRequest.srv": ["MrmRequest request", "---", "ResponseStatus status"],
    },
}
CMAKE = """cmake_minimum_required(VERSION 3.16)
project({name})
find_package(ament_cmake REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(rosidl_default_generators REQUIRED)
rosidl_generate_interfaces({name} {files} DEPENDENCIES builtin_interfaces geometry_msgs std_msgs)
ament_package()
"""
MANIFEST = """<package format="3"><name>{name}</name><version>0.0.0</version>
<description>For tests</description><maintainer email="maintainers@dms.example">dms</maintainer>
<license>Apache-2.0</license><member_of_group>rosidl_interface_packages</member_of_group>
<export><build_type>ament_cmake</build_type></export></package>
"""


def build(cache):
    """Returns the script to source. A package that is installed is used as it is."""
    lacking = {
        name: files for name, files in PACKAGES.items() if not importlib.util.find_spec(name)
    }
    home = cache / hashlib.sha256(repr((sys.prefix, lacking)).encode()).hexdigest()[:12]
    if not (home / "built").exists():
        for name, files in lacking.items():
            texts = {file: "\n".join(fields) + "\n" for file, fields in files.items()}
            texts["CMakeLists.txt"] = CMAKE.format(name=name, files=" ".join(files))
            texts["package.xml"] = MANIFEST.format(name=name)
            for file, text in texts.items():
                (home / "src" / name / file).parent.mkdir(parents=True, exist_ok=True)
                (home / "src" / name / file).write_text(text)
        home.mkdir(exist_ok=True)
        options = ["--cmake-args", "-DBUILD_TESTING=OFF", f"-DPython3_EXECUTABLE={sys.executable}"]
        subprocess.run([sys.executable, "-m", "colcon", "build", *options], cwd=home, check=True)
        (home / "built").touch()
    return home / "install" / "local_setup.bash"
