# dms on a Jetson with JetPack 5.1. docs/jetson.md has the commands, and says what has not been run.
ARG L4T=r35.4.1
FROM dustynv/onnxruntime:${L4T} AS onnxruntime
FROM dustynv/ros:humble-ros-base-l4t-${L4T}
SHELL ["/bin/bash", "-c"]

# PyPI has no ONNX Runtime for the Jetson's GPU. The base image has OpenCV, with GStreamer.
ARG PACKAGES=/usr/local/lib/python3.8/dist-packages
COPY --from=onnxruntime ${PACKAGES}/onnxruntime ${PACKAGES}/onnxruntime

# ROS's own package list may be signed with a key that has expired, and is not needed.
RUN rm -f /etc/apt/sources.list.d/ros*.list && apt-get update \
    && apt-get install -y --no-install-recommends alsa-utils v4l-utils \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /opt/dms
COPY requirements.txt .ci/xavier.txt ./
RUN grep -v -e onnxruntime -e opencv xavier.txt > constraints.txt \
    && python3 -m pip install --no-cache-dir --upgrade pip \
    && python3 -m pip install --no-cache-dir -c constraints.txt -r requirements.txt

COPY . src/dms
# The models are fetched now, so that the car needs no network.
RUN source /ros_entrypoint.sh \
    && python3 -m colcon build --cmake-args -DBUILD_TESTING=OFF && rm -rf build log \
    && source install/setup.bash && dms models

ENTRYPOINT ["/bin/bash", "-c", "source /opt/dms/install/setup.bash && exec \"$@\"", "--"]
STOPSIGNAL SIGINT
CMD ["ros2", "launch", "dms", "dms.launch.py"]
