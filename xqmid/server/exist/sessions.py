"""Results that are kept so that a client can page through one state of them."""

import secrets
import threading
import time
from dataclasses import dataclass

from xqmid.database.answer import Answer

#: A result is dropped after so many seconds unused, or once newer ones need the room.
IDLE_SECONDS, SESSIONS, CHARACTERS = 120, 256, 64_000_000


@dataclass
class _Kept:
    #: The query, with all that bears on its result.
    asked: object
    answer: Answer
    used: float


class Sessions:
    """The kept results, by session id. Threads may share it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: dict[str, _Kept] = {}

    def keep(self, asked: object, answer: Answer) -> str:
        """The new session's id, which clients read as a 32-bit number."""
        session = str(secrets.randbelow(2**31))
        with self._lock:
            self._make_room(len(answer))
            self._kept[session] = _Kept(asked, answer, time.monotonic())
        return session

    def recall(self, session: str, asked: object | None) -> Answer | None:
        """The result kept under `session`, unless it is gone or something else is asked."""
        with self._lock:
            kept = self._kept.pop(session, None)
            if kept is None or time.monotonic() > kept.used + IDLE_SECONDS:
                return None
            kept.used, self._kept[session] = time.monotonic(), kept
            return kept.answer if asked in (None, kept.asked) else None

    def release(self, session: str) -> None:
        with self._lock:
            self._kept.pop(session, None)

    def _make_room(self, wanted: int) -> None:
        size = wanted + sum(len(kept.answer) for kept in self._kept.values())
        for session, kept in list(self._kept.items()):
            if (
                size > CHARACTERS
                or len(self._kept) >= SESSIONS
                or time.monotonic() > kept.used + IDLE_SECONDS
            ):
                size -= len(self._kept.pop(session).answer)
