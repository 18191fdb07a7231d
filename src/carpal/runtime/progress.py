"""A way for long work to tell the user one line. It shows during a run, and is an ordinary log record elsewhere."""

import logging

LOGGER = logging.getLogger("carpal.progress")


def say(line: str) -> None:
    """Call it from the node itself: workers have no terminal."""
    LOGGER.info(line)
