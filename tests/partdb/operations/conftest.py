import re
from html import unescape

import lxml.html
import pytest

from tests import servers
from tests.processes import Site, eventually


class Desk:
    """A curator at a running site who edits one descriptor in admin, and a researcher who reads it by the API."""

    def __init__(self, site):
        self.site, self.session = site, site.signed_in()
        listing = self.session.get(f"{site.url}/admin/curation/descriptorset/", params={"q": "Oc1ccccc1"}).text
        self.page = site.url + unescape(re.search(r'/admin/curation/descriptorset/\d+/change/[^"]*', listing)[0])

    def edit(self, value):
        """Returns once the site has acknowledged the edit."""
        form = lxml.html.fromstring(self.session.get(self.page).text).get_element_by_id("descriptorset_form")
        response = self.session.post(self.page, dict(form.form_values()) | {"S": value}, allow_redirects=False)
        assert response.is_redirect, response.text

    def read(self, **parameters):
        response = self.site.get("/api/v1/predict/", **{"smiles": "Oc1ccccc1"} | parameters)
        assert response.ok, response.text
        return response.json()

    def wait_for(self, value):
        """Every answer meanwhile must be a good one."""
        return eventually(lambda: (answer := self.read())["S"] == value and answer)


@pytest.fixture
def open_desk():
    def opened(site, *parts):
        """Start the web server and the parts named, each by the command that a container would run."""
        site.variables["PARTDB_LEASE_SECONDS"] = "3"
        site.parts = {part: site.start("serve", "--only", part) for part in parts}
        site.serve("--only", "web")
        return Desk(site)

    return opened


@pytest.fixture
def postgres():
    """A PostgreSQL of the test's own."""
    if not servers.are_installed():
        pytest.skip("install PostgreSQL and Redis")
    with servers.Postgres() as server:
        yield server


@pytest.fixture
def team(tmp_path, sample_backup, postgres):
    """The sample, moved from SQLite to a PostgreSQL and a Redis of the test's own."""
    with (
        servers.Redis() as redis,
        Site(tmp_path / "team", own_services=True, DATABASE_URL=postgres.url, REDIS_URL=redis.url) as site,
    ):
        site.postgres, site.redis = postgres, redis
        site.run("restore", sample_backup)
        yield site
