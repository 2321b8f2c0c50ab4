# What the monitor knows of the driver. Published for every image, and at 10 Hz without images.
uint8 LANE_CHANGE_UNKNOWN=0  # There is no lane_change.model, or the gaze was mostly lost.
uint8 LANE_CHANGE_KEEP=1     # The last five seconds of glances are like keeping the lane,
uint8 LANE_CHANGE_LEFT=2     # like those before a change to the left,
uint8 LANE_CHANGE_RIGHT=3    # or to the right.

std_msgs/Header header     # The image's stamp, carried forward when there is none; the cabin frame.
Zone attention             # The zone message that this rests on; all unknown when there is none.
float32 speed              # The speed that the rules used, in metres a second.
bool speed_assumed         # True if no fresh speed was reported.
float32 off_road_time      # The length so far of the present glance off the road, in seconds.
float32 eyes_closed_time   # The length so far of the present closure, in seconds.
uint32 blinks              # Quick dips of the lids, since the monitor started.
Drowsiness drowsiness      # Over the last few minutes.
float32 attend_buffer      # What is left of AttenD's buffer, in seconds.
bool road_center_valid     # False until enough precise gaze has been seen.
float32 road_center_share  # Percent road centre, as a share from 0 to 1.
float32 speed_limit        # The limit in force from the signs, in metres a second; zero for none.
uint32 impossible_speeds   # Reports that were ignored, since the monitor started.
string policy              # The one in force: the setting warnings.policy, or "alks" under automation.
uint8 lane_change          # One of the constants above. It is a hint, and often wrong.
float32 lane_change_left   # The chance of a change to the left, were all three equally common.
float32 lane_change_right  # The same to the right.
