# What happened. Among warnings of one level, the lower number is the more urgent.
uint8 NONE=0               # Nothing.
uint8 UNRESPONSIVE=1       # Reserved: no reaction to a warning.
uint8 SLEEP=2              # Eyes closed for 3 s, by default.
uint8 MICROSLEEP=3         # Eyes closed for 1 s, by default.
uint8 LONG_DISTRACTION=4   # One glance off the road of 3 s, by default.
uint8 PHONE_USE=5          # Reserved: repeated glances at a phone.
uint8 SHORT_DISTRACTION=6  # Reserved: many short glances off the road.
uint8 ROAD_CENTER=7        # Off the road for longer than the speed allows.
uint8 EYES_OFF=8           # Reserved: the eyes-on escalation of UN R171.
uint8 ADDW=9               # Reserved: the EU's distraction warning.
uint8 ATTEND=10            # Reserved: an empty AttenD buffer.
uint8 MISSED_SIGN=11       # The gaze never met a sign.
uint8 DROWSY=12            # Reserved: lids often closed.
uint8 SPEEDING=13          # Too fast for a limit that the driver saw, or may have seen.
uint8 GAZE_TUNNELING=14    # Reserved: staring at the road's centre.
uint8 YAWN=15              # Reserved: a yawn.
uint8 DEGRADED=16          # The monitor cannot see the driver's eyes.

uint8 value  # One of the constants above.
