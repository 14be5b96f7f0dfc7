from django.urls import path

from api import annotating
from api.schema import schema

urlpatterns = [
    path("schema/", schema, name="api-schema"),
    path("studies/<slug:slug>/next/", annotating.Next.as_view(), name="api-next"),
    path("studies/<slug:slug>/previous/", annotating.Previous.as_view(), name="api-previous"),
    path("assignments/<int:assignment>/", annotating.Submit.as_view(), name="api-submit"),
    path("assignments/<int:assignment>/skip/", annotating.Skip.as_view(), name="api-skip"),
]
