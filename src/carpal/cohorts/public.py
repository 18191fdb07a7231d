"""Public cohorts. This is the only code that downloads anything."""

from dataclasses import dataclass
from hashlib import sha256
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from carpal.errors import UserError
from carpal.runtime.files import replacing

LARGEST = 5_000_000  # bytes
TIMEOUT = 30  # seconds


@dataclass(frozen=True)
class PublicCohort:
    url: str
    sha256: str
    citation: str
    origin: str


COHORTS = {
    "park2021": PublicCohort(
        url="https://raw.githubusercontent.com/polemizatorr/Classification-of-carpal-tunnel-syndrome/"
        "33b9ee0192f3fe31d39a87e494bdf9a4a59649b7/Data/data.csv",
        sha256="8670d3f051b5529e519a90f91e8638b17d2b7e54995eeec5fb45a5cc0b4f9b35",
        citation="Park D, Kim BH, Lee SE, et al. Sci Rep 2021;11:17464. doi:10.1038/s41598-021-97043-7",
        origin="The copy is not the authors' own. It comes from the GitHub repository "
        "polemizatorr/Classification-of-carpal-tunnel-syndrome, and we could not confirm its licence.",
    )
}


def fetch(cohort: PublicCohort, path: Path, url: str | None = None) -> bool:
    """Save the cohort, and say whether it had to be downloaded. Other bytes than the known ones are never saved."""
    if path.exists():
        if path.stat().st_size <= LARGEST and sha256(path.read_bytes()).hexdigest() == cohort.sha256:
            return False
        raise UserError(f"'{path}' exists and is not this cohort. Move it, or choose another name with --out.")
    url = url or cohort.url
    if not url.startswith(("https://", "http://")):
        raise UserError(f"'{url}' is not a web address. It must begin with https:// or http://.")
    try:
        with urlopen(url, timeout=TIMEOUT) as response:
            content = response.read(LARGEST)
    except (OSError, HTTPException, ValueError) as error:
        raise UserError(
            f"{url} could not be downloaded: {getattr(error, 'reason', error)}. "
            "Behind a proxy, set HTTPS_PROXY; or download it in a browser; or give a mirror with --url."
        ) from error
    if (digest := sha256(content).hexdigest()) != cohort.sha256:
        raise UserError(
            f"What {url} sent is not the known file: its SHA-256 is {digest}, not {cohort.sha256}. "
            "Nothing was saved. A sign-in page of the network often causes this."
        )
    with replacing(path) as scratch:
        scratch.write_bytes(content)
    return True
