"""What can go wrong with Kafka, sorted by what the caller should do about it."""

from fenlei.errors import FenleiError, UsageError


class Abortable(FenleiError):
    """The batch was not committed. Abort and rewind."""


class Rejected(Abortable):
    """The broker refused a record and would do so again. It does not say which."""


class TooLarge(Rejected):
    """A topic's limit is lower than the producer was told."""


class Broken(FenleiError):
    """A fatal error or a missed deadline. Build the clients anew."""


class Fenced(Broken):
    """The transaction timed out, or another process has taken this one's name."""


class Refused(UsageError):
    """The cluster's answer is no, and trying again cannot help."""
