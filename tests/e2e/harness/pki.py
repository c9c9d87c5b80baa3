"""A throw-away certificate authority."""
import secrets
import subprocess
from collections import namedtuple

KeyPair = namedtuple("KeyPair", "certificate key")

EC = ("ec", "-pkeyopt", "ec_paramgen_curve:prime256v1")
RSA = ("rsa:2048",)


class Authority:
    """Keeps its files in `folder`; `certificate` is the path to trust."""

    def __init__(self, folder, name="test-ca", key_type=EC, key_identifiers=True):
        self._folder, self._key_type = folder, key_type
        self._extensions = [] if key_identifiers else [
            "subjectKeyIdentifier=none", "authorityKeyIdentifier=none"]
        self.certificate, self.key = self._create(
            f"/CN={name}", ["basicConstraints=critical,CA:TRUE", "keyUsage=critical,keyCertSign"])

    def server(self, names=("IP:127.0.0.1", "DNS:localhost")):
        return self._issue("/CN=server", "extendedKeyUsage=serverAuth",
                           "subjectAltName=" + ",".join(names))

    def client(self, user, groups=()):
        subject = "".join(f"/O={group}" for group in groups) + f"/CN={user}"
        return self._issue(subject, "extendedKeyUsage=clientAuth")

    def _issue(self, subject, *extensions):
        return self._create(subject, ["basicConstraints=CA:FALSE", *extensions],
                            "-CA", self.certificate, "-CAkey", self.key)

    def _create(self, subject, extensions, *signer):
        extensions = [*extensions, *self._extensions]
        stem = self._folder / secrets.token_hex(6)
        pair = KeyPair(stem.with_suffix(".crt"), stem.with_suffix(".key"))
        subprocess.run(
            ["openssl", "req", "-x509", "-config", "/dev/null", "-days", "2", *signer,
             "-newkey", *self._key_type, "-nodes",
             "-subj", subject, "-out", pair.certificate, "-keyout", pair.key,
             *(word for extension in extensions for word in ("-addext", extension))],
            check=True, capture_output=True)
        return pair
