"""Tasks for worker processes to import."""

import os
import time
from pathlib import Path


def process_id(text):
    return str(os.getpid())


def dies_on_poison(text, marker):
    """Dies on "poison" always, and on "once" until the marker file exists."""
    if text == "poison" or (text == "once" and not Path(marker).exists()):
        Path(marker).touch()
        os._exit(1)
    return text.upper()


def waits(text, folder):
    """Leaves a file named after its process, and then takes a while."""
    Path(folder, str(os.getpid())).touch()
    time.sleep(60)
    return text
