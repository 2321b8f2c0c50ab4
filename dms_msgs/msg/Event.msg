# One episode. Published when it is raised, when it is escalated, and when it ends.
std_msgs/Header header         # When this change happened, on the images' clock.
uint32 id                      # The same in every message about one episode.
EventType type                 # What happened.
Level level                    # The highest that it was allowed, even if another warning masked it.
builtin_interfaces/Time onset  # When the behaviour began.
builtin_interfaces/Time start  # When the event was raised.
bool ended                     # True in the episode's last message.
builtin_interfaces/Time end    # When it ended; zero until then.
string detail                  # For people to read; do not parse it.
