"""Failures that a user can act on. Each message names the cause and the fix; each type carries its exit status."""


class BallotError(Exception):
    """The command could not finish."""

    exit_status = 1


class UsageError(BallotError):
    """Bad usage, found before any work."""

    exit_status = 2


class LayoutError(UsageError):
    """A mistake in a layout file."""


class CountBusyError(BallotError):
    """Another process holds the count."""

    exit_status = 75
