# Seventeen zones, as many as in the infrared studies of Naqvi et al. and Yoon et al.
# The angles are our estimates for a saloon. saloon.yaml explains the format.
format_version: 1
side: left
zones:
  - {name: rear_mirror, kind: driving, yaw_deg: [-44, -26], pitch_deg: [8, 26], centre_deg: [-34, 16], distance_m: 0.65}
  - {name: road, kind: road, yaw_deg: [-9, 10], pitch_deg: [-12, 8], centre_deg: [0, 0]}
  - {name: left_road, kind: road, yaw_deg: [10, 30], pitch_deg: [-12, 8], centre_deg: [20, -1]}
  - {name: middle_road, kind: road, yaw_deg: [-26, -9], pitch_deg: [-12, 8], centre_deg: [-18, -2]}
  - {name: right_road, kind: road, yaw_deg: [-44, -26], pitch_deg: [-12, 8], centre_deg: [-35, -2]}
  - {name: high_road, kind: road, yaw_deg: [-9, 10], pitch_deg: [8, 25], centre_deg: [0, 16]}
  - {name: left_high_road, kind: road, yaw_deg: [10, 30], pitch_deg: [8, 25], centre_deg: [20, 16]}
  - {name: middle_high_road, kind: road, yaw_deg: [-26, -9], pitch_deg: [8, 25], centre_deg: [-17, 16]}
  - {name: left_mirror, kind: driving, yaw_deg: [30, 52], pitch_deg: [-20, 0], centre_deg: [39, -12], distance_m: 0.9}
  - {name: right_mirror, kind: driving, yaw_deg: [-62, -44], pitch_deg: [-15, 4], centre_deg: [-52, -7], distance_m: 1.4}
  - {name: left_window, kind: driving, yaw_deg: [30, 120], pitch_deg: [-20, 25], centre_deg: [62, 2]}
  - {name: right_window, kind: driving, yaw_deg: [-120, -44], pitch_deg: [-15, 25], centre_deg: [-72, 3]}
  - {name: cluster, kind: driving, yaw_deg: [-17, 18], pitch_deg: [-29, -12], centre_deg: [-2, -21], distance_m: 0.75}
  - {name: steering_wheel, kind: away, yaw_deg: [-17, 18], pitch_deg: [-48, -29], centre_deg: [0, -38], distance_m: 0.55}
  - {name: center_stack, kind: away, yaw_deg: [-44, -17], pitch_deg: [-32, -12], centre_deg: [-30, -22], distance_m: 0.8}
  - {name: gear_lever, kind: away, yaw_deg: [-50, -17], pitch_deg: [-58, -32], centre_deg: [-33, -43], distance_m: 0.75, role: phone}
  - {name: glovebox, kind: away, yaw_deg: [-70, -44], pitch_deg: [-36, -15], centre_deg: [-54, -26], distance_m: 1.0}
