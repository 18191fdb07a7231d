"""A document as one HTML file that needs nothing else and runs no script."""

from base64 import b64encode

from jinja2 import Environment, PackageLoader, StrictUndefined

from carpal.reporting.document import SIMULATED, Document


def to_html(document: Document) -> bytes:
    pages = Environment(
        loader=PackageLoader("carpal.reporting"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    # As images, figures cannot run a script or clash over the ids inside them.
    pages.filters["as_image"] = lambda svg: f"data:image/svg+xml;base64,{b64encode(svg).decode()}"
    pages.filters["kind"] = lambda block: type(block).__name__
    page = pages.get_template("report.html")
    return page.render(document=document, sections=list(document.numbered()), simulated=SIMULATED).encode()
