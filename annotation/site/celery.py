import os

from celery import Celery
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotation.site.settings")
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")  # Django's checks import every view, which a worker never uses
(settings.HOME / "broker").mkdir(exist_ok=True)

app = Celery("goldpanel")
app.config_from_object("django.conf:settings", namespace="CELERY")
