import os
from contextlib import ExitStack

from django.core.wsgi import get_wsgi_application

from partdb.operations.site_lock import shared_use

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "partdb.settings")

application = get_wsgi_application()

# No restore starts for as long as this process lives.
_until_exit = ExitStack()
_until_exit.enter_context(shared_use())
