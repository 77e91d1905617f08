"""A local cluster's TLS keys: a server's other users reach loopback too, and a worker runs any code."""

from datetime import UTC, datetime, timedelta
from typing import Any

_NAME = "wordkiln"
_VALID_FOR = timedelta(days=365)


def throwaway_security() -> Any:
    """As Dask's `Security.temporary`, whose RSA key is slow to make and to load."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec
    from distributed import Security

    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, _NAME)])
    builder = x509.CertificateBuilder(
        issuer_name=name,
        subject_name=name,
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=now,
        not_valid_after=now + _VALID_FOR,
    ).add_extension(x509.SubjectAlternativeName([x509.DNSName(_NAME)]), critical=False)
    pem = serialization.Encoding.PEM
    certificate = builder.sign(key, hashes.SHA256()).public_bytes(pem).decode()
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()).decode()
    settings = {"tls_ca_file": certificate}
    for role in ("client", "scheduler", "worker"):
        settings |= {f"tls_{role}_key": secret, f"tls_{role}_cert": certificate}
    return Security(require_encryption=True, **settings)
