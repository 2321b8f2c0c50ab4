# Whether the driver can take over. Published for every image, and at 10 Hz without images.
uint8 UNKNOWN=0    # There is no evidence. Treat it as not ready.
uint8 NOT_READY=1  # There is evidence against.
uint8 READY=2      # Calibrated, eyes open and lately on the road, and no alarm.

uint8 REASON_NO_INPUT=1          # The images have stopped.
uint8 REASON_NO_DRIVER=2         # The driver's face is not in view.
uint8 REASON_AMBIGUOUS_DRIVER=3  # Two faces could each be the driver.
uint8 REASON_EYES_HIDDEN=4       # The face is in view, but not the eyes.
uint8 REASON_NOT_CALIBRATED=5    # Straight ahead is not known yet.
uint8 REASON_GAZE_UNKNOWN=6      # The gaze has not lately been seen on the road.
uint8 REASON_EYES_CLOSED=7       # For longer than a blink.
uint8 REASON_LOOKING_AWAY=8      # For longer than a glance.
uint8 REASON_ALARM=9             # An alarm is sounding.
uint8 REASON_RECOVERING=10       # Attentive again, but not yet for long enough.
uint8 REASON_DROWSY=11           # The lids have often been closed of late.
uint8 REASON_POSTURE=12          # The head is far from its usual place, or lies to one side.
uint8 REASON_UNBELTED=13         # As the car reports.
uint8 REASON_OUT_OF_SEAT=14      # As the car reports.
uint8 REASON_UNAVAILABLE=15      # Asleep, unresponsive, or fewer than two signs of being awake in 30 s.
uint8 REASON_TOO_SLOW=16         # Only from CanTakeOver: the bound exceeds the time asked about.
uint8 REASON_FROZEN=17           # The picture has stopped changing.
uint8 REASON_LATE=18             # The image was held up on its way, and is too old to trust.

std_msgs/Header header                 # The image's stamp, carried forward when there is none.
uint8 state                            # UNKNOWN, NOT_READY or READY.
uint8[] reasons                        # REASON constants; empty when READY.
bool takeover_time_valid               # False when the driver cannot be seen.
float32 takeover_time                  # Expected seconds to take over: a population mean, not a bound.
builtin_interfaces/Duration valid_for  # Once this has passed since the stamp, treat the state as UNKNOWN.
float32 takeover_time_bound            # Its 99th percentile in the model. Infinite where no time can be promised.
float32 score                          # 0 to 1, higher when quicker; 0 with no bound. Not a probability.
bool available                         # Modelled on UN R157: seated, belted, and lately seen to be awake.
