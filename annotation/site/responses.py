from collections.abc import Iterator

from django.http import HttpResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header


def attachment(name: str, content_type: str, chunks: Iterator[bytes]) -> StreamingHttpResponse:
    return StreamingHttpResponse(
        chunks, content_type=content_type, headers={"Content-Disposition": content_disposition_header(True, name)}
    )


def picture(svg: str) -> HttpResponse:
    policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"  # it may only draw itself
    return HttpResponse(svg, content_type="image/svg+xml", headers={"Content-Security-Policy": policy})
