"""Asking Prolific whether a session is what its link says."""

import logging

from django.conf import settings
from django.utils.translation import gettext as _

from annotation.errors import InputError

TIMEOUT_SECONDS = 10
UNDER_WAY = ("ACTIVE", "RESERVED")
logger = logging.getLogger(__name__)


def confirm(session: str, participant: str, study: str) -> None:
    """`session` has been checked to be only letters, digits and hyphens."""
    import requests

    try:
        reply = requests.get(
            f"{settings.PROLIFIC_API}/submissions/{session}/",
            headers={"Authorization": f"Token {settings.PROLIFIC_TOKEN}"},
            timeout=TIMEOUT_SECONDS,
        )
        if not (is_unknown := reply.status_code in (400, 404)):
            reply.raise_for_status()
        found = {} if is_unknown else reply.json()
    except requests.RequestException as error:
        logger.warning(
            "Prolific could not confirm a participant: %s",
            getattr(error.response, "status_code", None) or type(error).__name__,
        )
        raise InputError(_("Prolific could not be reached to confirm your place. Try again in a minute.")) from None
    # A study with quotas or a representative sample is split into several, under one parent.
    is_ours = study in (found.get("study_id"), found.get("parent_study_id"))
    if not (is_ours and found.get("participant") == participant and found.get("status") in UNDER_WAY):
        raise InputError(_("Prolific does not confirm this link. Open the study from Prolific again."))
