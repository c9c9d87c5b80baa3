"""What the end-to-end tests stand on: a real API server, objects to put in it, and a runner.

Only the standard library is used here, so that the demo can start a cluster without pytest.
"""
