import os

from django.core.wsgi import get_wsgi_application
from django.urls import resolve

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotation.site.settings")
application = get_wsgi_application()
resolve("/healthz")  # imports every view now, instead of during somebody's first request
