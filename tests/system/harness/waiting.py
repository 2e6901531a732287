"""Polling, with time-outs so generous that only a fault reaches them."""
import os
import time

PATIENCE = float(os.environ.get("DMXSEAL_PATIENCE", 20))  # Seconds.


def until(condition, what, timeout=PATIENCE, interval=0.03):
    """Returns the first true value of condition(). `what` completes "waited for ..."."""
    deadline = time.monotonic() + timeout
    while True:
        expired = time.monotonic() > deadline
        value = condition()
        if value:
            return value
        if expired:
            raise AssertionError(f"waited {timeout:g} s for {what}")
        time.sleep(interval)
