# The sample drive. To render it again: dms simulate --out dms_sim/sample
format_version: 1
fps: 20
camera: dashboard
driver: 3
speed_kmh: 72
steps:
  - {for_s: 4, look: road}
  - {for_s: 0.8, look: left_mirror}
  - {for_s: 6.2, look: road}
  - {for_s: 0.8, look: rear_mirror}
  - {for_s: 2.2, look: road}
  - {for_s: 4.5, look: center_stack, head_share: 0.75}  # long_distraction, due at 17 s
  - {for_s: 3.5, look: road}
  - {for_s: 1.2, look: sign, sign: {speed_limit_kmh: 80}}
  - {for_s: 1.8, look: road}
  - {for_s: 4, eyes: closed}  # microsleep at 26 s, sleep at 28 s
  - {for_s: 4, look: road}
  - {for_s: 1, look: road, sign: {speed_limit_kmh: 50}}  # missed_sign, due at 34 s
  - {for_s: 2, look: road}
  - {for_s: 4, look: road, speed_kmh: 50}
