# What the monitor knows of the driver. Published for every image, and at 10 Hz without images.
std_msgs/Header header    # The image's stamp, carried forward when there is none; the cabin frame.
Zone attention            # The zone message that this rests on; all unknown when there is none.
float32 speed             # The speed that the rules used, in metres a second.
bool speed_assumed        # True if no fresh speed was reported.
float32 off_road_time     # The length so far of the present glance off the road, in seconds.
float32 eyes_closed_time  # The length so far of the present closure, in seconds.
uint32 blinks             # Dips of the lids below half open, for at most 0.5 s, since the monitor started.
