"""Usage: python3 -m harness COMMAND...

Runs a command beside a throw-away cluster. KUBECONFIG names it, and DRARBAC_CLUSTER its folder.
"""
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
        status = subprocess.call(sys.argv[1:], env={
            **os.environ, "KUBECONFIG": cluster.kubeconfig, "DRARBAC_CLUSTER": cluster.folder})
except KeyboardInterrupt:
    status = 130
sys.exit(status)
