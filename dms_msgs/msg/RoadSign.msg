# One tracked road sign, or another thing outside that the driver may look at.
uint8 OTHER=0         # Any sign that asks nothing of the speed.
uint8 SPEED_LIMIT=1   # Needs speed_limit.
uint8 END_OF_LIMIT=2  # A limit is lifted.
uint8 STOP=3          # Stop.
uint8 YIELD=4         # Give way.
uint8 MAP_LIMIT=5     # No sign: the limit here by a map, or zero for none. It needs no position.
uint8 VEHICLE=6       # These three are no signs. They raise no event,
uint8 PEDESTRIAN=7    # and `dms analyze` measures
uint8 BILLBOARD=8     # how long they were looked at.

string id                     # The same for as long as the sign is tracked.
uint8 type                    # One of the constants above.
float32 speed_limit           # In metres a second; zero for none.
geometry_msgs/Point position  # Metres forward, left and up from the driver's eyes.
