"""How a long job says how far it is."""

from typing import Callable, Optional

# Told how many frames are done, and of about how many.
Progress = Callable[[int, Optional[int]], None]


def unwatched(done: int, total: Optional[int]) -> None:
    """Progress that nobody is shown."""
