import os

from django.core.wsgi import get_wsgi_application
from django.urls import resolve

from annotation.site.memory import collect_garbage_seldom

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotation.site.settings")
collect_garbage_seldom()
application = get_wsgi_application()
resolve("/healthz")  # imports every view now, instead of during somebody's first request
