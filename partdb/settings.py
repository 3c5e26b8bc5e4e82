"""Settings, all taken from the environment. docs/deployment.md lists the variables."""

import os
from pathlib import Path

import dj_database_url
import platformdirs

PACKAGE = Path(__file__).resolve().parent
PARTDB_HOME = Path(os.environ.get("PARTDB_HOME") or platformdirs.user_data_dir("partdb")).resolve()
PARTDB_HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
PARTDB_SOURCES = os.environ.get("PARTDB_SOURCES")
PARTDB_PUBLIC = True
PARTDB_LEASE_SECONDS = float(os.environ.get("PARTDB_LEASE_SECONDS", 30))

SECRET_KEY = "replaced by the first start"
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
ROOT_URLCONF = "partdb.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
LOGIN_URL = "login"

INSTALLED_APPS = [
    "partdb",
    "predictions",
    "curation",
    # urls.py discovers the admin screens, so that commands do not pay for importing them.
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_filters",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
    "simple_history",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "simple_history.middleware.HistoryRequestMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A wheel holds the repository's templates/ inside the package, where APP_DIRS finds them.
        "DIRS": [PACKAGE.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

DATABASES = {
    "default": dj_database_url.config(conn_max_age=60, conn_health_checks=True)
    if os.environ.get("DATABASE_URL")
    else {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": PARTDB_HOME / "partdb.sqlite3",
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            "init_command": "PRAGMA journal_mode=WAL",
        },
    }
}
MEDIA_ROOT = PARTDB_HOME / "files"
STATIC_URL = "static/"
WHITENOISE_USE_FINDERS = True
SIMPLE_HISTORY_HISTORY_CHANGE_REASON_USE_TEXT_FIELD = True

CELERY_BROKER_URL = os.environ.get("REDIS_URL") or f"sqla+sqlite:///{PARTDB_HOME / 'broker.sqlite3'}"
PARTDB_CELERY_APP = "partdb.celery.app"
CELERY_TASK_IGNORE_RESULT = True
