# Seven zones, as many as in the LISA studies: the usual six coarse ones, and the lap.
# The angles are our estimates for a saloon. saloon.yaml explains the format.
format_version: 1
side: left
zones:
  - {name: rear_mirror, kind: driving, yaw_deg: [-42, -18], pitch_deg: [8, 26], centre_deg: [-29, 16], distance_m: 0.65}
  - {name: road, kind: road, yaw_deg: [-40, 30], pitch_deg: [-12, 25], centre_deg: [0, 0]}
  - {name: left_mirror, kind: driving, yaw_deg: [30, 52], pitch_deg: [-20, 0], centre_deg: [39, -12], distance_m: 0.9}
  - {name: right_mirror, kind: driving, yaw_deg: [-58, -40], pitch_deg: [-15, 4], centre_deg: [-46, -6], distance_m: 1.4}
  - {name: cluster, kind: driving, yaw_deg: [-17, 18], pitch_deg: [-29, -12], centre_deg: [-3, -23], distance_m: 0.75}
  - {name: center_stack, kind: away, yaw_deg: [-44, -17], pitch_deg: [-34, -12], centre_deg: [-32, -23], distance_m: 0.8}
  - {name: lap, kind: away, yaw_deg: [-32, 32], pitch_deg: [-90, -34], centre_deg: [-8, -50], distance_m: 0.6}
