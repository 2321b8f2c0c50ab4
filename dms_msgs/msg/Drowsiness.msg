# Signs of sleepiness over the last few minutes, counting only the time in which the lids were seen.
uint8 UNKNOWN=0      # The lids have not been seen for long enough. Only yawns is valid.
uint8 ALERT=1        # Karolinska 1 to 5.
uint8 FIRST_SIGNS=2  # Karolinska 6.
uint8 SLEEPY=3       # Karolinska 7.
uint8 VERY_SLEEPY=4  # Karolinska 8 and 9.

uint8 sleepiness        # One of the constants above: an estimate, not checked against drivers' own ratings.
float32 perclos         # The share of the time with the lids at least 80 % shut.
float32 blink_rate      # Blinks a second.
float32 blink_duration  # Their mean length in seconds; zero if there were none.
uint32 yawns            # How many.
