# The one thing to tell the driver now. Published whenever it changes.
std_msgs/Header header  # When it changed, on the images' clock.
EventType type          # NONE when there is nothing to tell.
Level level             # LOG when there is nothing to tell.
string detail           # For people to read; do not parse it.
uint8 stage             # How often it has been escalated: see docs/rules.md.
