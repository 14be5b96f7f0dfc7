from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse


@login_not_required
def schema(request: HttpRequest) -> HttpResponse:
    from drf_spectacular.views import SpectacularAPIView  # slow to import, and seldom asked for

    return SpectacularAPIView.as_view()(request)
