"""Every time-out, in seconds. How often something is polled or batched stays beside the loop that does it.

They nest like this, each longer than all that is indented below it. `NESTED` says the same to a test.

    an agent's own time-out for a tool, 60 seconds in Codex
        REQUEST
            REFRESH_TOOL
            LONG_WORK
                WRITER_BUSY
                    WRITE_LOCK
                    FOREIGN_LOCK
                BACKLOG
            CALL_RECORD
    the time-out that `setup` gives an agent's hooks, 5 seconds
        HOOK
            HOOK_GLANCE and HOOK_WORK together
    IDLE_CHILD
        REQUEST
    SILENCE
        PING
        HEARTBEAT
    DAEMON_STOP
        LAST_BATCH
    OPEN_LOCK
        SET_ASIDE
"""

# A request. A patient caller has no deadline, and waits for the whole backlog.
REQUEST = 50.0  # the deadline of a query that names none
REFRESH_TOOL = 20.0  # `refresh_history_index` waits this long for a backlog
WRITER_BUSY = 3.0  # for the writing thread to turn to a query's update; then the answer is stale
BACKLOG = 2.5  # a query waits this long for a backlog; then the answer is partial
LONG_WORK = 5.0  # a query waits for no backlog, and no single write, that has already taken this long
PATTERN_CHECK = 2.0  # `status` looks this long through unread transcripts for one that a pattern of `exclude` matches
CALL_RECORD = 0.3  # for the agent to write the record of the call that is asking

# A hook. Past the first or the last, it says nothing.
HOOK = 2.5  # for the whole process
HOOK_GLANCE = 0.4  # for the daemon to take in the latest writes
HOOK_WORK = 1.9  # for reading the index after that

# The index's locks, which other processes may hold.
WRITE_LOCK = 2.0  # for a live update; then the answer is stale
BACKLOG_LOCK = 6.0  # for a backlog's next batch, and for a sign of life from another process that has the backlog
MAINTENANCE_LOCK = 30.0  # for an upgrade, a rebuild or a check
FORGET_LOCK = 60.0
OPEN_LOCK = 15.0  # for another process to finish setting a damaged index aside
SET_ASIDE = 10.0  # for every connection to a damaged index to close
SQLITE_BUSY = 5.0
CHECKPOINT = 0.5  # for readers to let go of a write-ahead log that has grown large

# An agent's own files.
FOREIGN_LOCK = 0.25  # for its database; then it is tried again at the next update
HALF_WRITTEN = 60.0  # a file that does not parse is taken to be in mid-write until it is this old

# Between a client and the daemon.
SILENCE = 3.0  # a daemon that gives no sign of life for this long is taken to be hung
PING = 1.0  # the shim asks for such a sign after this long
HEARTBEAT = 0.25  # the daemon gives the CLI one this often
GREETING = 1.5  # for the daemon to answer a greeting; then the caller is served inline
CLIENT_GREETING = 10.0  # for a client's greeting, and for its command
PIPE_PROOF = 5.0  # for a client of the pipe to prove that it has the key
SEND = 30.0  # for the other end to take a message
UNREAD_REQUESTS = 60.0  # for room among a client's unread requests; then it is dropped
DRAIN = 15.0  # the shim's input has ended, and replies are still due
IDLE_CHILD = 60.0  # with no call for this long, the shim ends its child; the next call starts another

# The daemon's life.
DAEMON_START = 60.0
DAEMON_STOP = 10.0
STOP_BY_ASKING = 1.0  # then it is signalled
DAEMON_LOCK = 0.5  # for a look at the lock, such as `status` takes, to end
LAST_BATCH = 3.0  # a stopping daemon lets the batch that is being written finish
WATCHER_STOP = 2.0

SETUP_COMMAND = 60.0  # an agent's CLI or the service manager
MEMORY_REPORT = 2.0  # macOS's `vm_stat`; then the cores alone decide the number of workers

NESTED = (
    (60.0, REQUEST, REFRESH_TOOL),
    (REQUEST, LONG_WORK, WRITER_BUSY, WRITE_LOCK),
    (WRITER_BUSY, FOREIGN_LOCK),
    (LONG_WORK, BACKLOG),
    (REQUEST, CALL_RECORD),
    (5.0, HOOK, HOOK_GLANCE + HOOK_WORK),
    (IDLE_CHILD, REQUEST),
    (SILENCE, PING),
    (SILENCE, HEARTBEAT),
    (DAEMON_STOP, LAST_BATCH),
    (OPEN_LOCK, SET_ASIDE),
)
