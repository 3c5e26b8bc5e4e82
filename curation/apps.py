from django.apps import AppConfig
from django.db.models.signals import m2m_changed, post_delete, post_migrate, post_save


class CurationConfig(AppConfig):
    name = "curation"

    def ready(self) -> None:
        from django.contrib.auth.models import User
        from simple_history.signals import pre_create_historical_record

        from curation.checks.requests import request_verification
        from curation.editing.bulk import announce_change
        from curation.editing.change_sets import change_set_closed, join_change_set
        from curation.models import versioned_models
        from curation.models.roles import admit_to_admin, create_groups

        for model in versioned_models():
            post_save.connect(announce_change, model)
            post_delete.connect(announce_change, model)
        pre_create_historical_record.connect(join_change_set)
        change_set_closed.connect(request_verification)
        post_migrate.connect(create_groups, self)
        m2m_changed.connect(admit_to_admin, User.groups.through)
