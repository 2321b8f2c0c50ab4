# Where in the cabin the driver looks. Published for every image, face or not.
uint8 KIND_UNKNOWN=0  # The gaze is unseen or too uncertain.
uint8 KIND_ROAD=1     # The windscreen.
uint8 KIND_DRIVING=2  # Mirrors, side windows and instruments.
uint8 KIND_AWAY=3     # Anything else.

uint8 EYES_UNKNOWN=0  # Not seen, which is never the same as closed.
uint8 EYES_OPEN=1     # Seen, and open.
uint8 EYES_CLOSED=2   # Seen, and closed; blinks included.

std_msgs/Header header  # The image's stamp, and the cabin frame: x forward, y left, z up, at the eyes' usual place.
Sighting sighting       # What the camera shows of the driver.
bool calibrated         # Whether straight ahead is known. Until it is, directions have a wide sigma.
string zone             # A name from the cabin file, "other" or "unknown".
uint8 kind              # One of the KIND constants.
uint8 eyes              # One of the EYES constants.
HeadPose head           # In the cabin frame.
Direction gaze          # In the cabin frame.
Estimate eye_openness   # 0 for shut, 1 for as open as this driver's eyes usually are.
Estimate mouth_opening  # The gap between the lips, over the mouth's width.
