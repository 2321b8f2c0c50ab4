# What the camera shows of the driver.
uint8 NO_FACE=0      # No face was found.
uint8 DRIVER=1       # The driver's face is tracked.
uint8 OTHERS_ONLY=2  # There are faces, but none is in the driver's place.
uint8 AMBIGUOUS=3    # Two faces could each be the driver.
uint8 TOO_DARK=4     # No face, in a picture that is nearly black.
uint8 BLOCKED=5      # No face, in a picture with no detail.
uint8 FROZEN=6       # The picture has stopped changing, so its face is no evidence.

uint8 value  # One of the constants above.
