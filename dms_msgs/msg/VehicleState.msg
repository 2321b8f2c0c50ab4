# What the car reports. Zero always means "not reported", so fill in only what you have.
uint8 TURN_UNKNOWN=0  # Not reported.
uint8 TURN_OFF=1      # Neither indicator is on.
uint8 TURN_LEFT=2     # Indicating left.
uint8 TURN_RIGHT=3    # Indicating right.

uint8 GEAR_UNKNOWN=0  # Not reported.
uint8 GEAR_PARK=1     # Parked.
uint8 GEAR_REVERSE=2  # Any reverse gear.
uint8 GEAR_NEUTRAL=3  # Out of gear.
uint8 GEAR_DRIVE=4    # Any forward gear.

uint8 UNKNOWN=0  # Not reported.
uint8 NO=1       # Reported false.
uint8 YES=2      # Reported true.

std_msgs/Header header  # When it was measured, on the same clock as the images.
bool speed_valid        # Whether speed is reported.
float32 speed           # In metres a second; the sign is ignored.
bool steering_valid     # Whether steering is reported.
float32 steering        # The steering wheel's angle in radians, positive to the left.
bool yaw_rate_valid     # Whether yaw_rate is reported.
float32 yaw_rate        # In radians a second, positive to the left.
uint8 turn_signal       # One of the TURN constants.
uint8 gear              # One of the GEAR constants.
uint8 brake             # Whether the driver presses it: UNKNOWN, NO or YES.
uint8 hands_on          # Whether a hand is on the wheel: UNKNOWN, NO or YES.
uint8 automated         # Whether the car drives itself at Level 3 or above: UNKNOWN, NO or YES.
uint8 accelerator       # Whether the driver presses it: UNKNOWN, NO or YES.
uint8 belted            # Whether the driver's belt is fastened: UNKNOWN, NO or YES.
uint8 seated            # Whether the driver's seat is occupied: UNKNOWN, NO or YES.
