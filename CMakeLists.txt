cmake_minimum_required(VERSION 3.16)
project(dms)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)

# colcon stops at this package.xml and never sees dms_msgs, so it is built from here, into the
# same prefix. add_subdirectory would fail under --symlink-install.
include(ExternalProject)
ExternalProject_Add(dms_msgs
  SOURCE_DIR "${CMAKE_CURRENT_SOURCE_DIR}/dms_msgs"
  CMAKE_ARGS
    "-DCMAKE_INSTALL_PREFIX=${CMAKE_INSTALL_PREFIX}"
    "-DCMAKE_BUILD_TYPE=${CMAKE_BUILD_TYPE}"
    "-DPython3_EXECUTABLE=${Python3_EXECUTABLE}"
    -DBUILD_TESTING=OFF
  BUILD_ALWAYS ON)
# Nor does colcon run that package's hooks, one of which puts its libraries on the path.
ament_environment_hooks("${ament_cmake_package_templates_ENVIRONMENT_HOOK_LIBRARY_PATH}")

foreach(package core decision io perception ros sim tools training)
  ament_python_install_package(dms_${package})
endforeach()
install(DIRECTORY config launch DESTINATION share/dms PATTERN __pycache__ EXCLUDE)
install(DIRECTORY dms_msgs/msg DESTINATION share/dms/dms_msgs)

# The executables name the interpreter that built them, so that a virtual environment holds.
function(install_executable name module argument destination)
  set(script "${CMAKE_CURRENT_BINARY_DIR}/executables/${name}")
  configure_file(dms_ros/executable.in "${script}" @ONLY)
  install(PROGRAMS "${script}" DESTINATION ${destination})
endfunction()
foreach(node camera face gaze zone monitor markers overlay chime recorder)
  install_executable(${node} dms_ros.main "\"${node}\"" lib/dms)
endforeach()
install_executable(handover_client dms_ros.handover_client "" lib/dms)
install_executable(dms dms_tools.cli "" bin)

ament_package()
