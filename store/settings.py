"""The service's settings, read from STOKER_* variables."""

import re
import socket
from pathlib import Path
from typing import Annotated, Literal

from platformdirs import user_cache_path, user_data_path
from pydantic import (
    AfterValidator,
    Field,
    FilePath,
    HttpUrl,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationInfo,
    field_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from domain.deliveries import RETRY_SECONDS
from domain.projects import SandboxKind

Location = Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())]


def _origin(text: str) -> str:
    """As a browser writes it."""
    url = HttpUrl(text) if "://" in text else None
    if url is None or url.path != "/" or url.query or url.fragment or url.username or url.password:
        raise ValueError("give only the scheme, the host and any port, such as https://stoker.example.com")
    return str(url).removesuffix("/")


def _key(given: SecretStr) -> SecretStr:
    if not re.fullmatch(r"[0-9a-fA-F]{64}", given.get_secret_value().strip()):
        raise ValueError("give 64 hexadecimal digits, such as `openssl rand -hex 32` prints")
    return given


def _bucket(text: str) -> str:
    if not re.fullmatch(r"s3://[a-z0-9][a-z0-9.-]{1,61}[a-z0-9](/[\w-][\w.-]*)*/?", text, re.ASCII):
        raise ValueError("give s3://BUCKET or s3://BUCKET/PREFIX, of letters, digits, dots and dashes")
    return text.removesuffix("/")


def _issuer(text: str) -> str:
    url = HttpUrl(text) if "://" in text else None
    if url is None or (url.scheme != "https" and url.host not in ("localhost", "127.0.0.1", "[::1]")):
        raise ValueError("give the provider's https address, such as https://id.example.com")
    return text.removesuffix("/.well-known/openid-configuration")


def _relay(given: SecretStr) -> SecretStr:
    if not given.get_secret_value().startswith(("mailto://", "mailtos://")):
        raise ValueError("give an Apprise mail URL, such as mailtos://USER:PASSWORD@smtp.example.com?from=ADDRESS")
    return given


def _apprise_origin(text: str) -> str:
    if not re.fullmatch(r"\w+://[\w.-]+(:\d+)?/?", text):
        raise ValueError("give only the scheme, the host and any port, such as ntfys://ntfy.example.com")
    return text.lower().removesuffix("/")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="STOKER_", env_ignore_empty=True, frozen=True, validate_default=True)

    home: Location = Field(default_factory=lambda: user_data_path("stoker"))
    cache_dir: Location = Field(default_factory=lambda: user_cache_path("stoker"))

    host: str = "127.0.0.1"
    port: int = Field(default=7865, ge=0, le=65535)
    allowed_hosts: list[str] = []
    public_url: Annotated[str, AfterValidator(_origin)] | None = None
    preview_domain: str = Field(default="localhost", pattern=r"^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$")
    editor_ssh_host: str | None = Field(default=None, pattern=r"^[A-Za-z0-9._-]+$")
    trusted_proxies: list[str] = ["127.0.0.1", "::1"]

    password_sign_in: bool = True
    oidc_issuer: Annotated[str, AfterValidator(_issuer)] | None = None
    oidc_client_id: str | None = None
    oidc_client_secret: SecretStr | None = None
    oidc_name: str = "single sign-on"
    oidc_domains: list[str] = []
    oidc_trust_email: bool = False

    email_url: Annotated[SecretStr, AfterValidator(_relay)] | None = None
    notify_origins: list[Annotated[str, AfterValidator(_apprise_origin)]] = []
    delivery_retry_seconds: tuple[PositiveFloat, ...] = RETRY_SECONDS

    log_level: Literal["debug", "info", "warning", "error"] = "info"
    log_format: Literal["text", "json"] = "text"

    database_url: SecretStr | None = None
    secret_key: Annotated[SecretStr, AfterValidator(_key)] | None = None
    admin_token: Annotated[SecretStr, Field(min_length=32)] | None = None
    metrics_token: Annotated[SecretStr, Field(min_length=32)] | None = None

    blob_url: Annotated[str, AfterValidator(_bucket)] | None = None
    blob_endpoint: Annotated[str, AfterValidator(_origin)] | None = None
    blob_region: str | None = Field(default=None, pattern=r"^[\w-]+$")
    blob_access_key_id: str | None = Field(default=None, pattern=r"^[!-~]+$")
    blob_secret_access_key: SecretStr | None = None
    blob_cache_mb: NonNegativeInt = 10_240

    worker_name: str = Field(default_factory=socket.gethostname, max_length=253)
    worker_url: Annotated[str, AfterValidator(_origin)] | None = None
    lease_seconds: float = Field(default=60, ge=3)
    checkpoint_seconds: PositiveFloat = 300

    temporal_address: str | None = None
    temporal_namespace: str = "default"
    temporal_api_key: SecretStr | None = None
    # By default, whether there is an API key or one of the files.
    temporal_tls: bool | None = None
    temporal_tls_ca: FilePath | None = None
    temporal_tls_cert: FilePath | None = None
    temporal_tls_key: FilePath | None = None
    temporal_tls_server_name: str | None = None
    temporal_ui_url: str | None = None
    temporal_binary: Location | None = None

    sandbox: SandboxKind = SandboxKind.DOCKER
    default_image: str = "node:22-bookworm"
    sandbox_memory_mb: PositiveInt = 4096
    sandbox_cpus: PositiveFloat = 2
    sandbox_processes: PositiveInt = 2048

    claude_binary: Location | None = None
    codex_binary: Location | None = None

    max_turns: PositiveInt = 200
    turn_output_limit_mb: PositiveInt = 512
    turn_output_limit_lines: PositiveInt = 2_000_000
    setup_time_limit_seconds: PositiveInt = 30 * 60
    warm_seconds: PositiveFloat = 30
    sandbox_idle_seconds: PositiveFloat = 2 * 3600
    sandbox_pinned_idle_seconds: PositiveFloat = 48 * 3600
    sandbox_retention_seconds: PositiveFloat = 7 * 24 * 3600
    import_limit_mb: PositiveInt = 2048
    default_project: str | None = None
    backoff_seconds: PositiveFloat = 10
    pull_request_poll_seconds: PositiveFloat = 30
    sweep_seconds: PositiveFloat = 30
    history_limit: PositiveInt = 1000

    @property
    def many_machines(self) -> bool:
        """Only a bucket lets a task go on elsewhere."""
        return bool(self.database_url and self.blob_url)

    @field_validator("blob_secret_access_key")
    @classmethod
    def _goes_with_its_id(cls, secret: SecretStr | None, given: ValidationInfo) -> SecretStr | None:
        if "blob_access_key_id" in given.data and bool(secret) != bool(given.data["blob_access_key_id"]):
            raise ValueError("give both this and STOKER_BLOB_ACCESS_KEY_ID, or neither")
        return secret

    @field_validator("oidc_client_id")
    @classmethod
    def _goes_with_the_issuer(cls, client_id: str | None, given: ValidationInfo) -> str | None:
        if "oidc_issuer" in given.data and bool(client_id) != bool(given.data["oidc_issuer"]):
            raise ValueError("single sign-on needs both this and STOKER_OIDC_ISSUER")
        return client_id
