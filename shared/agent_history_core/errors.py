"""The exception tree. Each message is one line that names the cause."""


class HistoryError(Exception):
    """A failure that is shown to the caller as it is."""

    exit_code = 1


class UsageError(HistoryError):
    """The request itself is wrong."""

    exit_code = 2


class ConfigError(HistoryError):
    """A settings file cannot be used."""


class StorageError(HistoryError):
    """The index or the archive cannot be read or written."""


class CorruptError(StorageError):
    """The index is damaged, and must be set aside."""


class ArchiveError(StorageError):
    """The archive cannot be used. That is no fault of the index."""


class NewerIndexError(StorageError):
    """A later release wrote the index."""


class BusyError(StorageError):
    """Another process holds a lock."""


class DeadlineError(HistoryError):
    """A request's time has run out."""


class ChannelError(HistoryError):
    """The other end of a connection is gone, silent or garbled."""


def unexpected(error: BaseException) -> HistoryError:
    """A bug, named by its type and place. Its own message is left out, since it may quote history."""
    frame = error.__traceback__
    while frame and frame.tb_next:
        frame = frame.tb_next
    place = f" in {frame.tb_frame.f_globals.get('__name__')}, line {frame.tb_lineno}" if frame else ""
    return HistoryError(f"internal error: {type(error).__name__}{place}")
