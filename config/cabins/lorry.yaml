# A cab-over lorry: a flat wheel, tall mirrors, kerb and front mirrors, and no interior mirror.
# Geometric estimates. saloon.yaml explains the format.
format_version: 1
side: left
zones:
  - {name: front_mirror, kind: driving, yaw_deg: [-52, -34], pitch_deg: [16, 32], centre_deg: [-43, 23], distance_m: 1.6}
  - {name: kerb_mirror, kind: driving, yaw_deg: [-92, -68], pitch_deg: [12, 30], centre_deg: [-80, 20], distance_m: 1.9}
  - {name: left_mirror, kind: driving, yaw_deg: [40, 62], pitch_deg: [-18, 14], centre_deg: [51, -2], distance_m: 1.0}
  - {name: right_mirror, kind: driving, yaw_deg: [-74, -56], pitch_deg: [-12, 12], centre_deg: [-65, 0], distance_m: 2.2}
  - {name: cluster, kind: driving, yaw_deg: [-18, 18], pitch_deg: [-37, -18], centre_deg: [0, -29], distance_m: 0.85}
  - {name: steering_wheel, kind: away, yaw_deg: [-26, 26], pitch_deg: [-53, -37], centre_deg: [0, -45], distance_m: 0.65}
  - {name: center_stack, kind: away, yaw_deg: [-56, -18], pitch_deg: [-42, -18], centre_deg: [-37, -28], distance_m: 0.9}
  - {name: overhead_console, kind: away, yaw_deg: [-34, 20], pitch_deg: [22, 50], centre_deg: [-8, 33], distance_m: 0.7}
  - {name: lap, kind: away, yaw_deg: [-35, 35], pitch_deg: [-90, -53], centre_deg: [-5, -63], distance_m: 0.6}
  - {name: road, kind: road, yaw_deg: [-56, 40], pitch_deg: [-18, 22], centre_deg: [0, 0]}
  - {name: left_window, kind: driving, yaw_deg: [40, 120], pitch_deg: [-28, 22], centre_deg: [80, -4]}
  - {name: right_window, kind: driving, yaw_deg: [-120, -56], pitch_deg: [-16, 20], centre_deg: [-86, -3]}
