"""A program on a real pseudo-terminal, and the screen that a person would see. POSIX only."""

import os
import select
import termios
import time
from contextlib import suppress

import pexpect
import pyte

UP, DOWN, RIGHT, LEFT = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D"
PAGE_UP, PAGE_DOWN, HOME, END = "\x1b[5~", "\x1b[6~", "\x1b[H", "\x1b[F"
ENTER, TAB, ESCAPE, BACKSPACE = "\r", "\t", "\x1b", "\x7f"
_PATIENCE = 90  # seconds. It only keeps a failure from hanging


def control(letter):
    return chr(ord(letter) & 0x1F)


class Terminal:
    def __init__(self, command, env, cwd, columns=80, lines=24):
        env = {"TERM": "xterm-256color", **env}
        self.child = pexpect.spawn(command[0], command[1:], env=env, cwd=str(cwd), dimensions=(lines, columns))
        self.child.delaybeforesend = None
        self.screen = pyte.Screen(columns, lines)
        self._stream = pyte.ByteStream(self.screen)
        self.written = b""  # all that the program has written
        self.written_at = 0.0  # when the last of that came, by `time.perf_counter`

    @property
    def lines(self):
        """Read from the cells, since pyte's own `display` fails where a wide character was partly overwritten."""
        columns, buffer = range(self.screen.columns), self.screen.buffer
        return ["".join(buffer[y][x].data for x in columns).rstrip() for y in range(self.screen.lines)]

    @property
    def text(self):
        return "\n".join(self.lines)

    def cells(self):
        return [self.screen.buffer[y][x] for y in range(self.screen.lines) for x in range(self.screen.columns)]

    def press(self, *keys):
        data = "".join(keys).encode()
        while data:
            data = data[os.write(self.child.child_fd, data) :]
        return self

    def resize(self, columns, lines):
        self.screen.resize(lines, columns)
        self.child.setwinsize(lines, columns)
        return self

    def until(self, condition):
        """Read until the condition holds, with nothing more waiting to be read."""
        deadline = time.monotonic() + _PATIENCE
        while True:
            is_open = self._read(0)
            if value := condition():
                return value
            assert is_open, f"the program has ended:\n{self.text}"
            assert time.monotonic() < deadline, f"the condition never held:\n{self.text}"
            self._read(0.1)

    def shows(self, *texts):
        self.until(lambda: all(text in self.text for text in texts))
        return self

    def exit_code(self):
        deadline = time.monotonic() + _PATIENCE
        while self._read(0.1):
            assert time.monotonic() < deadline, f"the program never ended:\n{self.text}"
        return self.child.wait()

    def is_restored(self):
        """Whether it echoes and edits lines again, on the usual screen and with a cursor."""
        wanted = termios.ECHO | termios.ICANON | termios.ISIG
        has_left = self.written.rfind(b"\x1b[?1049l") >= self.written.rfind(b"\x1b[?1049h")
        modes = termios.tcgetattr(self.child.child_fd)[3]
        return has_left and not self.screen.cursor.hidden and modes & wanted == wanted

    def close(self):
        with suppress(pexpect.ExceptionPexpect):
            self.child.close(force=True)

    def _read(self, seconds):
        """Take in all that there is. False once the program has closed the terminal."""
        data, is_open = b"", True
        while is_open and select.select([self.child.child_fd], [], [], 0 if data else seconds)[0]:
            try:
                piece = os.read(self.child.child_fd, 1 << 16)
            except OSError:
                piece = b""
            data, is_open, self.written_at = data + piece, bool(piece), time.perf_counter()
        self.written += data
        self._stream.feed(data)
        return is_open
