from django.apps import AppConfig
from django.utils.translation import gettext

from annotation import i18n


class AnnotationConfig(AppConfig):
    name = "annotation"

    def ready(self) -> None:
        i18n.translator = gettext
