"""A crowd's or the volunteers' link. Opening it changes nothing; its button does."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotation.errors import InputError
from annotation.models import Entrance, Member, User
from annotation.views.access import sign_in
from annotation.work.recruiting import arriving


@login_not_required
def enter(request: HttpRequest, secret: str) -> HttpResponse:
    entrance = get_object_or_404(Entrance.objects.select_related("study"), secret=secret)
    study, query, is_crowd = entrance.study, request.GET.dict(), entrance.route == Member.Route.CROWD
    user = request.user if isinstance(request.user, User) else None
    own = study.member_set.filter(user=user).first() if user else None
    if own and own.is_volunteer and not is_crowd:
        return redirect("annotate", study.slug)
    context = {"study": study, "is_crowd": is_crowd, "nickname": request.POST.get("nickname", "")}
    try:
        participant = arriving.worker_in(entrance, query)[0] if is_crowd else None
        earlier = entrance.arrival_set.filter(participant=participant).first() if participant else None
        if not earlier:
            arriving.check_open(study, entrance)
        elif own and own.pk == earlier.member_id:
            return redirect("annotate", study.slug)
        context |= {"can_start": True, "is_resuming": bool(earlier), "other_self": own}
        if request.method == "POST":
            joined = (
                arriving.admit_worker(entrance, query, user)
                if is_crowd
                else arriving.admit_volunteer(entrance, request.POST.get("nickname", ""), user)
            )
            if joined != user:
                sign_in(request, joined)
            return redirect("annotate", study.slug)
    except InputError as error:
        context["problem"] = str(error)
    return render(request, "participating/enter.html", context, status=400 if "problem" in context else 200)
