"""A throwaway certificate for the servers on the loopback address."""

import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from distance import HOST


@dataclass(frozen=True)
class Certificate:
    file: str
    key_file: str

    @property
    def trusting_environment(self) -> dict[str, str]:
        """For the worker, Python and Node."""
        names = ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"]
        return dict.fromkeys(names, self.file)


@contextmanager
def self_signed() -> Iterator[Certificate]:
    with tempfile.TemporaryDirectory() as folder:
        made = Certificate(f"{folder}/certificate.pem", f"{folder}/key.pem")
        command = ["openssl", "req", "-x509", "-nodes", "-subj", f"/CN={HOST}"]
        command += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
        command += ["-addext", f"subjectAltName=IP:{HOST}"]
        # rustls takes no authority's certificate as a server's.
        command += ["-addext", "basicConstraints=critical,CA:FALSE"]
        command += ["-out", made.file, "-keyout", made.key_file]
        subprocess.run(command, check=True, capture_output=True)
        yield made
