"""Seeds that depend on names, so that order and parallelism change nothing."""

from hashlib import sha256


def derive_seed(root: int, *names: object) -> int:
    """A 31-bit seed, which every learner accepts, for the piece of work called `names`."""
    digest = sha256("/".join(map(str, (root, *names))).encode()).digest()
    return int.from_bytes(digest[:4], "big") >> 1
