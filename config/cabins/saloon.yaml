# A mid-size saloon, as the seated driver sees it. Angles are degrees from straight ahead: yaw is
# positive to the left, pitch is positive up. They are geometric estimates, not measurements.
#
# A gaze belongs to the first zone that holds it, and to `other` if none does. A zone with a
# `distance_m` stays where it is when the driver leans. One without is a view of the outside, and
# comes last, since what is near hides it. For a driver on the other side the cabin is mirrored, and
# the names that start with left_ and right_ change places.
#
# A zone may state a `role` for the rules: mirror, window, instruments, phone (a place where one is
# held) or none. These take theirs from their names.
format_version: 1
side: left
zones:
  - {name: rear_mirror, kind: driving, yaw_deg: [-42, -18], pitch_deg: [8, 26], centre_deg: [-29, 16], distance_m: 0.65}
  - {name: left_mirror, kind: driving, yaw_deg: [30, 52], pitch_deg: [-23, 0], centre_deg: [39, -12], distance_m: 0.9}
  - {name: right_mirror, kind: driving, yaw_deg: [-58, -40], pitch_deg: [-15, 4], centre_deg: [-46, -6], distance_m: 1.4}
  - {name: cluster, kind: driving, yaw_deg: [-17, 18], pitch_deg: [-29, -12], centre_deg: [-3, -23], distance_m: 0.75}
  - {name: steering_wheel, kind: away, yaw_deg: [-17, 18], pitch_deg: [-39, -29], centre_deg: [0, -35], distance_m: 0.55}
  - {name: center_stack, kind: away, yaw_deg: [-44, -17], pitch_deg: [-34, -12], centre_deg: [-32, -23], distance_m: 0.8}
  - {name: lap, kind: away, yaw_deg: [-32, 32], pitch_deg: [-90, -39], centre_deg: [-8, -50], distance_m: 0.6}
  - {name: glovebox, kind: away, yaw_deg: [-70, -44], pitch_deg: [-36, -15], centre_deg: [-53, -25], distance_m: 1.0}
  - {name: road, kind: road, yaw_deg: [-40, 30], pitch_deg: [-12, 25], centre_deg: [0, 0]}
  - {name: left_window, kind: driving, yaw_deg: [30, 120], pitch_deg: [-20, 25], centre_deg: [70, 0]}
  - {name: right_window, kind: driving, yaw_deg: [-120, -40], pitch_deg: [-15, 25], centre_deg: [-75, 0]}
