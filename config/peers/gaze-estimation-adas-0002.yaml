# How `dms evaluate --peer` runs Intel's gaze-estimation-adas-0002, from Open Model Zoo.
format_version: 1
pictures:
  # Intel names the eyes as they lie in the picture, and we as the driver does.
  left_eye_image: {of: right_eye, width: 1.8, colour: bgr}
  right_eye_image: {of: left_eye, width: 1.8, colour: bgr}
head_angles:
  head_pose_angles: {values: [yaw, -pitch, roll], unit: degrees}
output: {name: gaze_vector, values: [right, up, -towards]}
