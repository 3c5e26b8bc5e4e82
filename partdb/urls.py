from django.contrib import admin
from django.urls import include, path

from partdb.operations.health import health

admin.autodiscover()
admin.site.site_header = admin.site.site_title = "partdb"

urlpatterns = [
    path("admin/", admin.site.urls),
    path("health/", health, name="health"),
    path("api/v1/", include("partdb.api.urls")),
    path("", include("partdb.web.urls")),
]
