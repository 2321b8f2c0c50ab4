# The four zones of the full-face gaze study: the road, the instruments and the two side mirrors.
# The angles are our estimates for a saloon. saloon.yaml explains the format.
format_version: 1
side: left
zones:
  - {name: road, kind: road, yaw_deg: [-40, 30], pitch_deg: [-12, 25], centre_deg: [0, 0]}
  - {name: left_mirror, kind: driving, yaw_deg: [30, 52], pitch_deg: [-20, 0], centre_deg: [39, -12], distance_m: 0.9}
  - {name: right_mirror, kind: driving, yaw_deg: [-58, -40], pitch_deg: [-15, 4], centre_deg: [-46, -6], distance_m: 1.4}
  - {name: cluster, kind: driving, yaw_deg: [-17, 18], pitch_deg: [-29, -12], centre_deg: [-3, -23], distance_m: 0.75}
