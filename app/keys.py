"""API keys. The data directory holds one file for each, named by the key's hash and never holding the key."""

import hashlib
import hmac
import secrets
from pathlib import Path

from pydantic import BaseModel, ValidationError

from app.settings import Settings
from kg.errors import NotFound, StorageFailure

FOLDER = "keys"
_ID_LENGTH = 12


class Grant(BaseModel, frozen=True, extra="forbid"):
    """What the holder of a key may do."""

    name: str = ""
    write: bool
    graphs: tuple[str, ...] | None = None  # None is every graph

    def covers(self, graph: str) -> bool:
        return self.graphs is None or graph in self.graphs


FULL_ACCESS = Grant(write=True)


class Keys:
    """Reads the disk at every call, so a running server honours a new or revoked key at once."""

    def __init__(self, settings: Settings) -> None:
        self._folder = settings.data / FOLDER
        self._configured = settings.api_key

    def create(self, grant: Grant) -> str:
        """Returns the key, which cannot be shown again."""
        key = "gak_" + secrets.token_urlsafe(32)
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = self._file(key).with_suffix(".draft")
        draft.write_text(grant.model_dump_json(), encoding="utf-8")
        draft.rename(self._file(key))
        return key

    def grant_for(self, key: str) -> Grant | None:
        if self._configured and hmac.compare_digest(_hash(key), _hash(self._configured.get_secret_value())):
            return FULL_ACCESS
        try:
            return _read(self._file(key))
        except FileNotFoundError:
            return None

    def grants(self) -> dict[str, Grant]:
        """The stored keys, by id."""
        return {key_id: _read(file) for key_id, file in self._files().items()}

    def revoke(self, key_id: str) -> None:
        if (file := self._files().get(key_id)) is None:
            raise NotFound(f"There is no key with the id {key_id!r}; `graphask keys list` shows them.")
        file.unlink()

    def _file(self, key: str) -> Path:
        return self._folder / f"{_hash(key)}.json"

    def _files(self) -> dict[str, Path]:
        return {file.stem[:_ID_LENGTH]: file for file in sorted(self._folder.glob("*.json"))}


def _hash(key: str) -> str:
    # Keys are 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(key.encode()).hexdigest()


def _read(file: Path) -> Grant:
    try:
        return Grant.model_validate_json(file.read_bytes())
    except ValidationError as error:
        raise StorageFailure(f"The key file {file.name} is damaged; delete it and make a new key.") from error
