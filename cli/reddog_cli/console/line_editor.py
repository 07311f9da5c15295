"""The line being typed, and the lines typed before it.

Textual's `Input` takes letters at once but Enter and Backspace a moment later, so keys that arrive
in a burst, as a fast typist's do, change places. Here every key acts in the order it came.
"""

from collections import deque

from reddog_cli.console.grammar import LONGEST_LINE

_REMEMBERED = 100


class LineEditor:
    def __init__(self) -> None:
        self.before = self.after = ""
        """The text on either side of the cursor."""
        self._history: deque[str] = deque(maxlen=_REMEMBERED)
        self._steps_back = 0

    @property
    def text(self) -> str:
        return self.before + self.after

    def set(self, text: str) -> None:
        self.before, self.after, self._steps_back = text, "", 0

    def insert(self, text: str) -> None:
        # One extra character is kept, so that an overlong line is refused instead of cut short.
        self.before += text[: LONGEST_LINE + 1 - len(self.text)]

    def edit(self, key: str) -> None:
        before, after = self.before, self.after
        match key:
            case "backspace":
                self.before = before[:-1]
            case "delete":
                self.after = after[1:]
            case "left":
                self.before, self.after = before[:-1], before[-1:] + after
            case "right":
                self.before, self.after = before + after[:1], after[1:]
            case "home" | "ctrl+a":
                self.before, self.after = "", before + after
            case "end" | "ctrl+e":
                self.before, self.after = before + after, ""
            case "ctrl+w":
                self.before = before[: before.rstrip().rfind(" ") + 1]
            case "ctrl+u":
                self.set("")

    def remember(self, line: str) -> None:
        if not self._history or self._history[-1] != line:
            self._history.append(line)

    def recall(self, step: int) -> None:
        """Go one line back (1) or forward (-1)."""
        steps = max(0, min(self._steps_back + step, len(self._history)))
        self.set(self._history[-steps] if steps else "")
        self._steps_back = steps
