"""The OpenAPI schema, and a page to browse it."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotation.site.middleware import CONTENT_SECURITY_POLICY


@login_not_required
def schema(request: HttpRequest) -> HttpResponse:
    from drf_spectacular.views import SpectacularAPIView  # slow to import, and seldom asked for
    from rest_framework.negotiation import DefaultContentNegotiation

    return SpectacularAPIView.as_view(content_negotiation_class=DefaultContentNegotiation)(request)


@login_not_required
def docs(request: HttpRequest) -> HttpResponse:
    response = render(request, "api_docs.html")
    # Swagger UI's stylesheet carries its icons inside itself.
    response["Content-Security-Policy"] = CONTENT_SECURITY_POLICY.replace("img-src 'self'", "img-src 'self' data:")
    return response
