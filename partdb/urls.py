from django.contrib import admin
from django.urls import include, path

admin.autodiscover()
admin.site.site_header = admin.site.site_title = "partdb"

urlpatterns = [
    path("admin/", admin.site.urls),
    path("api/v1/", include("partdb.api.urls")),
    path("", include("partdb.web.urls")),
]
