from django.apps import AppConfig, apps
from django.db.models.signals import m2m_changed, post_delete, post_migrate, post_save


class CurationConfig(AppConfig):
    name = "curation"

    def ready(self) -> None:
        from django.contrib.auth.models import User

        from curation.changes import announce_change
        from curation.models import Property, Record
        from curation.roles import admit_to_admin, create_groups

        for model in apps.get_models():
            if issubclass(model, Record | Property):
                post_save.connect(announce_change, model)
                post_delete.connect(announce_change, model)
        post_migrate.connect(create_groups, self)
        m2m_changed.connect(admit_to_admin, User.groups.through)
