"""`python3 -m harness COMMAND...` runs a command with KUBECONFIG naming a throw-away cluster."""
import os
import subprocess
import sys

from .cluster import Cluster
from .programs import unwind_on_signals

if len(sys.argv) < 2:
    sys.exit(__doc__)
unwind_on_signals()
try:
    with Cluster() as cluster:
        status = subprocess.call(sys.argv[1:],
                                 env={**os.environ, "KUBECONFIG": str(cluster.kubeconfig)})
except KeyboardInterrupt:
    status = 130
sys.exit(status)
