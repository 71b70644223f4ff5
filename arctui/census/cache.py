"""Census results on disk. Any trouble with the file only means that the work is done again."""

import sqlite3
from contextlib import suppress

import msgspec
from platformdirs import user_cache_path

from arctui.census.model import Case

_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")


class Cache:
    """Each place, which is a document under one engine, holds its latest result and that result's key."""

    def __init__(self) -> None:
        self._path = user_cache_path("arctui") / "census.sqlite"
        self._database: sqlite3.Connection | None = None

    def get(self, place: str, key: str) -> list[Case] | None:
        row = self._execute("select cases from cases where place = ? and key = ?", place, key)
        if not row:
            return None
        try:
            return msgspec.json.decode(row[0], type=list[Case])
        except (msgspec.MsgspecError, TypeError, UnicodeError):
            return None

    def put(self, place: str, key: str, cases: list[Case]) -> None:
        self._execute("replace into cases values (?, ?, ?)", place, key, msgspec.json.encode(cases))

    def close(self) -> None:
        if self._database:
            self._database.close()
            self._database = None

    def _execute(self, statement: str, *values: str | bytes) -> tuple[bytes] | None:
        try:
            row: tuple[bytes] | None = self._connection().execute(statement, values).fetchone()
        except (OSError, sqlite3.Error) as error:
            self.close()
            if getattr(error, "sqlite_errorname", "").startswith(_DAMAGE):
                self._remove()
            return None
        return row

    def _connection(self) -> sqlite3.Connection:
        if not self._database:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(self._path, isolation_level=None)
            self._database.execute("pragma journal_mode = wal")
            self._database.execute("pragma synchronous = off")
            self._database.execute("create table if not exists cases (place text primary key, key text, cases blob)")
        return self._database

    def _remove(self) -> None:
        for suffix in ("", "-wal", "-shm"):
            with suppress(OSError):
                self._path.with_name(self._path.name + suffix).unlink()
