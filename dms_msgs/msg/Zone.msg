# Where in the cabin the driver looks. Published for every image, face or not.
uint8 KIND_UNKNOWN=0  # The gaze is unseen or too uncertain.
uint8 KIND_ROAD=1     # The windscreen.
uint8 KIND_DRIVING=2  # Mirrors, side windows and instruments.
uint8 KIND_AWAY=3     # Anything else.

uint8 EYES_UNKNOWN=0  # Not seen, which is never the same as closed.
uint8 EYES_OPEN=1     # Seen, and open.
uint8 EYES_CLOSED=2   # Seen, and closed; blinks included.

uint8 CALIBRATION_LEARNING=0    # Straight ahead is not known yet.
uint8 CALIBRATION_RECOVERING=1  # The camera was knocked, and straight ahead is being found again.
uint8 CALIBRATION_AHEAD=2       # Straight ahead is known.
uint8 CALIBRATION_PLACES=3      # So is where some mirrors or instruments are.
uint8 CALIBRATION_GUIDED=4      # A guided calibration is in force.

uint8 GLANCE_NONE=0         # Nothing to say in this frame.
uint8 GLANCE_DRIVING=1      # The glance that has just ended was like this driver's usual checks.
uint8 GLANCE_INATTENTION=2  # It was not, or the present one is already too long.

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

uint8 calibration             # One of the CALIBRATION constants.
float32 calibration_progress  # Towards knowing straight ahead, 0 to 1.
string[] zones                # Every zone, and "other". Empty when the gaze is not known.
float32[] probabilities       # That the gaze is in each of them.
uint8 glance                  # One of the GLANCE constants.
string glance_pattern         # For GLANCE_DRIVING, the zone whose usual glances it was like.
float32 excused_time          # Seconds of it that short distraction does not count.
