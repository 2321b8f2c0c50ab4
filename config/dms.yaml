# Every setting at its default. The nodes take this file as ROS parameters, and `dms` as --config.
# ROS tells 1 from 1.0, but dms takes either. Settings that start unset are shown as examples.
/**:
  ros__parameters:
    camera:
      # A V4L2 device, GStreamer pipeline, stream URL, video, frame folder or bag
      source: /dev/video0
      # A ROS camera calibration file
      info_file: ""
      # Field of view of the longer side, with no calibration
      fov_deg: 60.0
      # The camera's optical frame
      frame_id: dms_camera_optical

    replay:
      # The vehicle table that goes with a recording
      vehicle_csv: ""
      # The signs table that goes with a recording
      signs_csv: ""
      # A constant speed, for want of a table
      # speed_kmh: 50.0
      # The cabin camera's topic, in a bag with several
      image_topic: ""
      # Frame rate of pictures not named by their stamps
      folder_fps: 30.0
      # How fast the camera node plays a recording, at most
      rate: 1.0

    models:
      # Where the face models are kept; empty for your cache
      folder: ""

    gaze:
      # A network from `dms train`; empty for our own
      model: ""

    driver:
      # The side of the car that the driver sits on
      side: left
      # Where the driver's face can be: [left, top, right, bottom], each 0 to 1
      # seat_region: [0.4, 0.0, 1.0, 1.0]
      # A face further from the camera is a passenger
      max_distance_m: 1.4

    mounting:
      # Where the camera's back points, left of straight ahead; unset to learn it
      # yaw_deg: 0.0
      # Where the camera's back points, above level; unset to learn it
      # pitch_deg: -20.0
      # The camera's tilt, clockwise as the driver sees it
      roll_deg: 0.0

    zone:
      # A cabin file; empty for the default saloon
      cabin_file: ""
      # A gaze less certain than this has no zone
      max_sigma_deg: 15.0
      # Driving needed to find straight ahead
      calibration_s: 8.0
      # Slower driving teaches nothing
      calibration_min_speed_kmh: 15.0
      # Eye openness at or under which eyes are shut
      closed_below: 0.2

    vehicle:
      # How long a reported speed stays fresh
      timeout_s: 2.0
      # The speed assumed when none is fresh
      assumed_speed_kmh: 60.0

    distraction:
      # One glance off the road that is a long distraction
      long_s: 3.0
      # Below this, distraction is only logged
      min_speed_kmh: 20.0

    road_center:
      # Travel allowed with the gaze off the road
      distance_m: 60.0
      # The least time allowed, however fast the car
      min_s: 2.0
      # The most time allowed, however slow the car
      max_s: 6.0

    sleep:
      # An eye closure that is a microsleep
      microsleep_s: 1.0
      # An eye closure that is sleep
      sleep_s: 3.0
      # Below this, closures are only logged
      min_speed_kmh: 3.0

    signs:
      # How near, sideways, a gaze must come to a sign
      yaw_tolerance_deg: 7.5
      # How near, vertically, it must come
      pitch_tolerance_deg: 6.6
      # How long it must stay there
      dwell_s: 0.2
      # A gaze less certain than this sees no sign
      max_sigma_deg: 10.0
      # Excess speed that still complies
      speed_margin_kmh: 5.0

    degraded:
      # Time without sight of the eyes before the driver is told
      after_s: 5.0

    readiness:
      # Longest mirror or instrument check
      max_driving_glance_s: 2.0
      # Longest glance at anything else
      max_away_glance_s: 1.0
      # Time on the road, eyes open, to become ready again
      recovery_s: 1.0
