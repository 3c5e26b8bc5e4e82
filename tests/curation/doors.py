"""Admin, the API and the importer, used as a signed-in person uses them."""

from django.contrib.auth.models import Group, User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from curation.admin.display import admin_url
from curation.models import ChangeSet, ImportBatch, versioned_models
from curation.models.roles import CONTRIBUTORS
from curation.tasks import run_imports


def save(client, record, **edits):
    """Open the record's form and post it with these edits."""
    url = admin_url(record, "change", record.pk)
    form = client.get(url).context["adminform"].form
    shown = {field.name: field.value() for field in form if field.value() not in (None, False) or field.value() == 0.0}
    return client.post(url, shown | edits, follow=True)


def act(client, action, *records, **more):
    chosen = {"action": action, "_selected_action": [record.pk for record in records]}
    return client.post(admin_url(records[0], "changelist"), chosen | more, follow=True).text


def everything():
    """Every record, property and study, less its count of saves."""
    return {
        model.__name__: [row | {"version": 0} for row in model.objects.order_by("pk").values()]
        for model in versioned_models()
    }


def another_contributor(name="another"):
    user = User.objects.create_user(name, is_staff=True)
    user.groups.add(Group.objects.get(name=CONTRIBUTORS))
    return user


class Person:
    def __init__(self, user):
        self.user, self.client = user, Client()
        self.client.force_login(user)

    def save(self, record, **edits):
        return save(self.client, record, **edits).text

    def act(self, action, *records, **more):
        return act(self.client, action, *records, **more)

    def get(self, record, view="change"):
        return self.client.get(admin_url(record, view, record.pk)).text

    def post(self, record, view="change", **data):
        return self.client.post(admin_url(record, view, record.pk), data, follow=True).text

    def api(self, method, path, **body):
        return getattr(self.client, method)(f"/api/v1/{path}", body, content_type="application/json")

    def upload(self, text, name="table.csv", **options):
        """Import a file through the API, and return its batch once the worker is done."""
        answer = self.client.post("/api/v1/imports/", {"file": SimpleUploadedFile(name, text.encode()), **options})
        assert answer.status_code == 202, answer.text
        run_imports()
        batch = ImportBatch.objects.get(pk=answer.json()["id"])
        assert batch.error == ""
        return batch

    def decide_import(self, batch, choice, **data):
        self.post(batch, choice=choice, **data)
        run_imports()
        batch.refresh_from_db()
        assert batch.error == ""
        return self.get(batch)

    def undo(self, changes=None):
        """Undo a change set in admin: by default, the latest."""
        return self.post(changes or ChangeSet.objects.first())

    def merge(self, *solutes, **more):
        """Choose the action, and confirm it."""
        chosen = {"action": "merge_into_older", "_selected_action": [solute.pk for solute in solutes], **more}
        url = admin_url(solutes[0], "changelist")
        return self.client.post(
            url, chosen | {"confirms": self.client.post(url, chosen).context["confirms"]}, follow=True
        )
