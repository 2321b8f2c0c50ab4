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
      # The picture is a mirror image
      mirrored: false
      # The clockwise quarter turns that set it upright, once it is not mirrored
      rotate_deg: 0
      # The bits in use in a 16-bit image; unset to go by its brightest pixel so far
      # bit_depth: 10
      # V4L2: such as MJPG, YUYV or GREY; empty for the device's own
      pixel_format: ""
      # V4L2: the picture's width in pixels
      # width: 1280
      # V4L2: its height
      # height: 720
      # V4L2: the frame rate
      # fps: 30.0
      # V4L2: a fixed exposure; unset to leave it as the device has it
      # exposure_ms: 8.0

    replay:
      # The vehicle table that goes with a recording
      vehicle_csv: ""
      # The signs table that goes with a recording
      signs_csv: ""
      # Its table of labelled spans
      segments_csv: ""
      # The first frame's time, for tables that go by a clock or a date
      start_time: ""
      # Added to the times in those tables
      time_offset_s: 0.0
      # A constant speed, for want of a table
      # speed_kmh: 50.0
      # The cabin camera's topic, in a bag with several
      image_topic: ""
      # Offline: other cameras' recordings of the drive, or topics of its bag
      # other_cameras: [pillar.mp4]
      # Frame rate of pictures not named by their stamps
      folder_fps: 30.0
      # How fast the camera node plays a recording, at most
      rate: 1.0

    models:
      # Where the face models are kept; empty for your cache
      folder: ""
      # The Whisper model for spoken labels: its name on Hugging Face, or a folder
      speech: openai/whisper-base

    inference:
      # What runs the networks; auto takes the first that works
      provider: auto
      # Let TensorRT use half precision
      fp16: true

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
      # A cabin file, or lorry, zones_4, zones_7, zones_9, zones_17; empty for saloon
      cabin_file: ""
      # One for each camera
      gaze_topics: [gaze]
      # A gaze less certain than this has no zone
      max_sigma_deg: 15.0
      # The zone is unknown unless it is this much likelier than the next
      min_confidence_ratio: 1.0
      # Learn where mirrors and instruments are
      learn_places: true
      # Learn the driver's usual checks
      glance_patterns: true
      # Driving needed to find straight ahead
      calibration_s: 8.0
      # Slower driving teaches nothing
      calibration_min_speed_kmh: 15.0
      # Eye openness at or under which eyes are shut
      closed_below: 0.2

    profile:
      # The driver's profile; empty to keep nothing
      name: ""
      # Each car has its own profiles
      car: car
      # Where profiles are kept; empty for your data folder
      folder: ""

    vehicle:
      # Where the car reports; unset for Autoware's topics, and in a bag by type
      # topics: [/my/topic]
      # How long a reported value stays fresh
      timeout_s: 2.0
      # The speed assumed when none is fresh
      assumed_speed_kmh: 60.0
      # The steering wheel's angle over the tyres'
      steering_ratio: 15.0
      # With it, gives the yaw rate where none is reported
      wheelbase_m: 2.7
      # The car's frame in /tf_static
      base_frame: base_link
      # The driver's eyes in that frame, as [x, y, z]; unset for a saloon's
      # eyes_m: [1.3, 0.37, 1.2]

    sign_source:
      # Where signs and a map's limits come from; in a bag, by type
      # topics: [/my/topic]
      # What the detector's classes mean; empty for GTSRB and Lanelet2
      classes_file: ""
      # A less certain detection is ignored
      min_score: 0.5
      # A sign's usual size, which gives a 2D box its distance
      size_m: 0.7
      # The road camera's CameraInfo topic or YAML file; empty to find it by frame
      camera_info: ""
      # The detector's sensor from the driver's eyes: [x, y, z, yaw, pitch, roll]
      # pose: [0.6, -0.37, 0.15, 0.0, 0.0, 0.0]
      # A Lanelet2 map, whose speed limits apply along the odometry
      map_file: ""

    output:
      # The folder in which the recorder node keeps a bag for each run
      record: ""
      # The chime node's player, which reads a WAV file on stdin
      player: aplay -q

    lane_change:
      # A model from `dms train lane-change`; empty to predict nothing
      model: ""

    study:
      # A shorter stay in a zone is no glance
      min_glance_s: 0.12
      # A longer loss of the gaze ends a glance
      max_gap_s: 0.3
      # A longer closure ends a glance
      max_blink_s: 0.5
      # The least speed of a saccade, where noise allows
      saccade_dps: 30.0
      # A shorter rest of the gaze is no fixation
      min_fixation_s: 0.1

    warnings:
      # Which rules may warn while the driver drives
      policy: euro_ncap
      # How far below its least speed an alarm lasts
      speed_hysteresis_kmh: 3.0
      # When an unheeded addw or attend alarm turns urgent
      escalate_s: 3.0

    distraction:
      # One glance off the road that is a long distraction
      long_s: 3.0
      # Time off the road, in all, that is a short distraction
      short_s: 10.0
      # Time at a phone's places, in all, that is phone use
      phone_s: 10.0
      # The span over which those two add up
      window_s: 30.0
      # Whether a steady look at the road zeroes them
      reset: true
      # The length of that look, which also ends their events
      reset_s: 2.0
      # Below this, distraction is only logged
      min_speed_kmh: 20.0

    road_center:
      # Travel allowed with the gaze off the road
      distance_m: 60.0
      # The least time allowed, however fast the car
      min_s: 2.0
      # The most time allowed, however slow the car
      max_s: 6.0
      # How far along a bend the road's centre lies
      look_ahead_s: 4.0
      # The furthest that a bend moves it
      max_bend_deg: 35.0
      # Below this, a look to the side is driving
      junction_speed_kmh: 30.0
      # How long such a look, or a signalled one, is free
      side_look_s: 3.0

    tunneling:
      # The size of the centre, for percent road centre
      radius_deg: 8.0
      # The span over which it is measured
      window_s: 60.0
      # More of the gaze than this in the centre is tunnelling
      share: 0.92

    sleep:
      # An eye closure that is a microsleep
      microsleep_s: 1.0
      # An eye closure that is sleep
      sleep_s: 3.0
      # Below this, closures are only logged
      min_speed_kmh: 3.0

    unresponsive:
      # Time with the eyes away or closed
      after_s: 6.0
      # Time to look back after an alarm
      after_alarm_s: 3.0
      # Time on the road that ends it
      clear_s: 2.0

    drowsiness:
      # The span of PERCLOS, and of blink and yawn counts
      window_s: 180.0
      # Time with the lids in sight that they need
      min_seen_s: 60.0
      # The PERCLOS of Karolinska 6
      first_signs_perclos: 0.075
      # The PERCLOS of Karolinska 7, which is drowsy
      perclos: 0.15
      # The PERCLOS of Karolinska 8 and 9
      severe_perclos: 0.25
      # A mean blink this long is also Karolinska 6
      slow_blink_s: 0.4
      # So are this many yawns
      yawns: 3
      # A yawn's gap between the lips, in mouth widths
      yawn_opening: 0.5
      # How long the mouth must stay so
      yawn_s: 1.0
      # Below this, drowsiness is only logged
      min_speed_kmh: 50.0
      # How long its alarm sounds, before it is only shown
      sound_s: 5.0
      # When it sounds again
      repeat_s: 300.0

    addw:
      # The tilt of the plane below which the timer runs
      below_deg: 30.0
      # It does not run further to the side than this
      aside_deg: 55.0
      # The time allowed when fast
      fast_s: 3.5
      # The time allowed otherwise
      slow_s: 6.0
      # The least speed that is fast
      fast_speed_kmh: 50.0
      # Below this, addw is only logged
      min_speed_kmh: 20.0

    eyes_off:
      # Disengagement that brings the eyes-on request
      request_s: 5.0
      # Disengagement that escalates it
      escalate_s: 8.0
      # Disengagement that asks for direct control
      direct_control_s: 13.0
      # Disengagement that is unresponsive
      unavailable_s: 18.0
      # A look back that restarts the timer, before a request
      back_s: 0.2
      # Below this, eyes_off is only logged
      min_speed_kmh: 10.0

    attend:
      # AttenD's full buffer
      buffer_s: 2.0
      # The part of a mirror or instrument check that is free
      free_s: 1.0
      # Time back on the road before it refills
      refill_delay_s: 0.1
      # How far from ahead the field for driving reaches
      cone_deg: 45.0
      # How far down it reaches, for the head alone
      head_down_deg: 22.5
      # A shorter loss of tracking changes nothing
      lost_s: 0.4
      # A head that is lost while turned further drains it
      lost_turn_deg: 20.0
      # Below this, attend is only logged
      min_speed_kmh: 50.0
      # So it is while cornering harder than this
      hard_turn_mps2: 3.0
      # And for this long after its last alarm began
      quiet_s: 15.0

    signs:
      # How near, sideways, a gaze must come to a sign
      yaw_tolerance_deg: 7.5
      # How near, vertically, it must come
      pitch_tolerance_deg: 6.6
      # How long it must stay there, or on the speedometer
      dwell_s: 0.2
      # A gaze less certain than this sees no sign
      max_sigma_deg: 6.5
      # Excess speed that still complies
      speed_margin_kmh: 5.0
      # The least deceleration that counts as slowing
      slowing_mps2: 0.5
      # The limit on nearing a stop sign
      stop_speed_kmh: 15.0
      # The limit on nearing a yield sign
      yield_speed_kmh: 35.0
      # How far a limit holds, unless a sign ends it
      limit_range_m: 3000.0
      # How long the alarm for a missed sign sounds
      sound_s: 3.0

    degraded:
      # Time without sight of the eyes before the driver is told
      after_s: 5.0
      # Time without sight of the face before the stack is told
      error_s: 10.0

    availability:
      # The span that must hold two signs of an awake driver
      window_s: 30.0
      # A longer time out of the seat is unavailable
      out_of_seat_s: 1.0
      # When the alarm for an unavailable driver turns urgent
      urgent_s: 15.0

    readiness:
      # Longest mirror or instrument check
      max_driving_glance_s: 2.0
      # Longest glance at anything else
      max_away_glance_s: 1.0
      # Furthest that the head may be from its usual place
      max_lean_m: 0.25
      # Furthest that it may tilt to a shoulder
      max_roll_deg: 35.0
      # Time on the road, eyes open, to become ready again
      recovery_s: 1.0

    handover:
      # The driver's time, if the request states none
      budget_s: 10.0
      # When the request turns urgent, at the latest
      escalate_s: 4.0
      # Time on the road, eyes open, that acceptance needs
      eyes_on_s: 0.5
