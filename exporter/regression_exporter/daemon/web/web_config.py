"""--web.config.file: the part of the Prometheus exporter-toolkit's format that is supported."""

import re
import ssl
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, SecretStr, model_validator

from ...config import validate
from ...config.values import File, Section
from ...config.yaml_file import read_document
from ...errors import ConfigError

_VERSIONS = {"TLS12": ssl.TLSVersion.TLSv1_2, "TLS13": ssl.TLSVersion.TLSv1_3}
_CLIENT_CHECKS = {
    "NoClientCert": ssl.CERT_NONE,
    "VerifyClientCertIfGiven": ssl.CERT_OPTIONAL,
    "RequireAndVerifyClientCert": ssl.CERT_REQUIRED,
}
_BCRYPT = re.compile(r"\$2[aby]\$(0[4-9]|[12]\d|3[01])\$[./A-Za-z0-9]{21}[.Oeu][./A-Za-z0-9]{31}")


def _bcrypt_hash(secret: SecretStr) -> SecretStr:
    if not _BCRYPT.fullmatch(secret.get_secret_value()):
        raise ValueError("is not a bcrypt hash; make one with `htpasswd -nBC 10 USER`")
    return secret


class Tls(Section):
    cert_file: File
    key_file: File
    client_ca_file: File | None = None
    client_auth_type: Literal["NoClientCert", "VerifyClientCertIfGiven", "RequireAndVerifyClientCert"] = (
        "NoClientCert"
    )
    min_version: Literal["TLS12", "TLS13"] = "TLS12"
    max_version: Literal["TLS12", "TLS13"] = "TLS13"

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.client_ca_file is None) != (self.client_auth_type == "NoClientCert"):
            raise ValueError(
                "client certificates need both `client_ca_file` and "
                "`client_auth_type: RequireAndVerifyClientCert`"
            )
        if self.min_version > self.max_version:
            raise ValueError("`min_version` is above `max_version`")
        return self

    def modified(self) -> list[int]:
        """Changes when a certificate is renewed."""
        files = (self.cert_file, self.key_file, self.client_ca_file)
        try:
            return [file.stat().st_mtime_ns for file in files if file]
        except OSError as error:
            raise ConfigError(f"cannot read {error.filename}: {error.strerror}; check the path") from None

    def context(self) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.minimum_version = _VERSIONS[self.min_version]
        context.maximum_version = _VERSIONS[self.max_version]
        context.verify_mode = _CLIENT_CHECKS[self.client_auth_type]
        try:
            # With no password at all, OpenSSL would ask for one on the terminal.
            context.load_cert_chain(self.cert_file, self.key_file, password="")
        except OSError as error:
            raise ConfigError(
                f"cannot use {self.cert_file} with {self.key_file} ({error.strerror}); "
                "they must be a PEM certificate and its unencrypted key"
            ) from None
        try:
            if self.client_ca_file:
                context.load_verify_locations(self.client_ca_file)
        except OSError as error:
            raise ConfigError(
                f"cannot use {self.client_ca_file} ({error.strerror}); it must hold PEM certificates"
            ) from None
        return context


class Http(Section):
    http2: bool = False

    @model_validator(mode="after")
    def _only_http1(self) -> Self:
        if self.http2:
            raise ValueError("HTTP/2 is not supported; set `http2: false`, or remove it")
        return self


class WebConfig(Section):
    tls_server_config: Tls | None = None
    http_server_config: Http | None = None
    basic_auth_users: dict[str, Annotated[SecretStr, AfterValidator(_bcrypt_hash)]] | None = Field(
        default_factory=dict
    )
    """None is a heading whose last user was deleted, which lets nobody in."""


def load_web_config(path: Path | None) -> WebConfig:
    return validate(WebConfig, read_document(path), path) if path else WebConfig()
