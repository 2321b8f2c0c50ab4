# What the monitor knows of the driver. Published for every image, and at 10 Hz without images.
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
