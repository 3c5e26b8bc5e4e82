"""The page on which a signed-in user makes and revokes API tokens. A token cannot make another."""

from typing import cast

from django import forms
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from curation.models import Token


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="What the token is for, such as “notebook”.")


class RevokeForm(forms.Form):
    revoke = forms.IntegerField()


@login_required
@never_cache
def tokens(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    own = user.tokens.order_by("-pk")
    if (revocation := RevokeForm(request.POST)).is_valid():
        own.filter(pk=revocation.cleaned_data["revoke"]).delete()
        return redirect("api-tokens")
    form, secret = TokenForm(request.POST or None), ""
    if form.is_valid():
        form, secret = TokenForm(), Token.issue(user, form.cleaned_data["name"])
    return render(request, "api/tokens.html", {"form": form, "secret": secret, "tokens": own})
