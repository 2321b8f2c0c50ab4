# What happened. Times are the defaults.
uint8 NONE=0               # Nothing.
uint8 UNRESPONSIVE=1       # Away or asleep for 6 s, no reaction to an alarm, or unavailable under automation.
uint8 SLEEP=2              # Eyes closed for 3 s.
uint8 MICROSLEEP=3         # Eyes closed for 1 s.
uint8 LONG_DISTRACTION=4   # One glance off the road of 3 s.
uint8 PHONE_USE=5          # 10 s in 30 s of looking where a phone is held.
uint8 SHORT_DISTRACTION=6  # 10 s in 30 s off the road.
uint8 ROAD_CENTER=7        # Off the road for longer than the speed allows.
uint8 EYES_OFF=8           # The eyes-on escalation, modelled on UN R171.
uint8 ADDW=9               # A long look down, modelled on the EU's distraction warning.
uint8 ATTEND=10            # An empty AttenD buffer.
uint8 MISSED_SIGN=11       # The gaze never met a sign.
uint8 DROWSY=12            # Lids closed for 15 % of the last 3 minutes.
uint8 SPEEDING=13          # Too fast for a sign, with no alarm for having missed it.
uint8 GAZE_TUNNELING=14    # Staring at the road's centre.
uint8 YAWN=15              # A yawn.
uint8 DEGRADED=16          # The monitor cannot see where the driver looks.
uint8 HANDOVER=17          # The driver is being asked to take over.

uint8 value  # One of the constants above.
