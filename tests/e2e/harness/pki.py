"""A throw-away certificate authority."""
import secrets
import subprocess
from collections import namedtuple

KeyPair = namedtuple("KeyPair", "certificate key")

NEW_KEY = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes"]


class Authority:
    """Keeps its files in `folder`; `certificate` is the path to trust."""

    def __init__(self, folder, name="test-ca"):
        self._folder = folder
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
        stem = self._folder / secrets.token_hex(6)
        pair = KeyPair(stem.with_suffix(".crt"), stem.with_suffix(".key"))
        subprocess.run(
            ["openssl", "req", "-x509", "-config", "/dev/null", "-days", "2", *NEW_KEY, *signer,
             "-subj", subject, "-out", pair.certificate, "-keyout", pair.key,
             *(word for extension in extensions for word in ("-addext", extension))],
            check=True, capture_output=True)
        return pair
