# One tracked road sign.
uint8 OTHER=0         # Any sign that asks nothing of the speed.
uint8 SPEED_LIMIT=1   # Needs speed_limit.
uint8 END_OF_LIMIT=2  # A limit is lifted.
uint8 STOP=3          # Stop.
uint8 YIELD=4         # Give way.
uint8 MAP_LIMIT=5     # No sign: the limit here by a map, or zero for none. It needs no position.

string id                     # The same for as long as the sign is tracked.
uint8 type                    # One of the constants above.
float32 speed_limit           # In metres a second; zero for none.
geometry_msgs/Point position  # Metres forward, left and up from the driver's eyes.
