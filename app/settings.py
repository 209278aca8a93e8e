"""Every setting. A command-line option wins over GRAPHASK_<NAME>, which wins over the default."""

from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from kg.errors import BadInput
from models.defaults import DEFAULT_EMBEDDER, DEFAULT_LLM

PREFIX = "GRAPHASK_"
MIB = 1 << 20

Minutes = Annotated[float, Field(gt=0, le=7 * 24 * 60)]


class Settings(BaseSettings):
    """docs/settings.md explains each one."""

    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    data: Path = Path("graphask-data")
    graph: str = "default"

    embedder: str = DEFAULT_EMBEDDER
    llm: str = DEFAULT_LLM
    device: Literal["auto", "cpu", "cuda"] = "auto"
    language: str = Field("en", pattern="^[a-z]{2,3}$")
    minutes: Minutes = 30

    host: str = Field("127.0.0.1", min_length=1)
    port: int = Field(8000, ge=0, le=65535)
    api_key: SecretStr | None = None
    require_key: bool = False
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    log_format: Literal["text", "json"] = "text"
    log_questions: bool = False
    shutdown_seconds: PositiveInt = 8

    max_upload_bytes: PositiveInt = 512 * MIB
    max_unpacked_bytes: PositiveInt = 1024 * MIB
    max_json_bytes: PositiveInt = 16 * MIB
    max_question_chars: PositiveInt = 2000
    max_inline_triples: PositiveInt = 5000
    max_queue: NonNegativeInt = 64
    max_trainings: NonNegativeInt = 1
    question_workers: PositiveInt = 1
    ready_wait_seconds: NonNegativeFloat = 60

    @classmethod
    def load(cls, **options: object) -> "Settings":
        """The settings, given the command line's options; one that is None was left out."""
        try:
            return cls(**{name: value for name, value in options.items() if value is not None})  # type: ignore[arg-type]
        except ValidationError as error:
            first = error.errors()[0]
            name = str(first["loc"][0])
            origin = PREFIX + name.upper() if options.get(name) is None else f"--{name.replace('_', '-')}"
            raise BadInput(f"{origin}: {first['msg']}") from error

    @property
    def needs_key(self) -> bool:
        return self.require_key or self.api_key is not None or not is_loopback(self.host)

    def as_environment(self) -> dict[str, str]:
        """What gives a child process the same settings, less the secret."""
        values = self.model_dump(exclude={"api_key"})
        return {PREFIX + name.upper(): str(value) for name, value in values.items()}


def is_loopback(host: str) -> bool:
    """Names are not resolved, since whoever owns a name chooses its address."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
