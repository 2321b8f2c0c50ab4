# Nine zones, as many as in Speak2Label: four on the windscreen, three mirrors, two on the dashboard.
# The angles are our estimates for a saloon. saloon.yaml explains the format.
format_version: 1
side: left
zones:
  - {name: rear_mirror, kind: driving, yaw_deg: [-42, -18], pitch_deg: [8, 26], centre_deg: [-29, 16], distance_m: 0.65}
  - {name: road, kind: road, yaw_deg: [-10, 10], pitch_deg: [-12, 25], centre_deg: [0, 0]}
  - {name: left_road, kind: road, yaw_deg: [10, 30], pitch_deg: [-12, 25], centre_deg: [20, 2]}
  - {name: middle_road, kind: road, yaw_deg: [-27, -10], pitch_deg: [-12, 25], centre_deg: [-19, -2]}
  - {name: right_road, kind: road, yaw_deg: [-44, -27], pitch_deg: [-12, 25], centre_deg: [-36, 1]}
  - {name: left_mirror, kind: driving, yaw_deg: [30, 52], pitch_deg: [-20, 0], centre_deg: [39, -12], distance_m: 0.9}
  - {name: right_mirror, kind: driving, yaw_deg: [-62, -44], pitch_deg: [-15, 4], centre_deg: [-52, -7], distance_m: 1.4}
  - {name: cluster, kind: driving, yaw_deg: [-17, 18], pitch_deg: [-29, -12], centre_deg: [-3, -23], distance_m: 0.75}
  - {name: center_stack, kind: away, yaw_deg: [-44, -17], pitch_deg: [-34, -12], centre_deg: [-32, -23], distance_m: 0.8}
