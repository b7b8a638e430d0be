"""The voter's ink: told from print, streaks and seals, and given to its cell."""
