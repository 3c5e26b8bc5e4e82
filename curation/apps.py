from django.apps import AppConfig, apps
from django.db.models.signals import post_delete, post_save


class CurationConfig(AppConfig):
    name = "curation"

    def ready(self) -> None:
        from curation.changes import announce_change
        from curation.models import Property, Record

        for model in apps.get_models():
            if issubclass(model, Record | Property):
                post_save.connect(announce_change, model)
                post_delete.connect(announce_change, model)
