"""Wrong passwords lock an account only for the client that gave them, and no client chooses its own address."""

import pytest
import requests

from tests.processes import PASSWORD

pytestmark = pytest.mark.any_database


def sign_in(site, password, forwarded_for):
    with requests.Session() as session:
        session.headers["X-Forwarded-For"] = forwarded_for
        session.get(f"{site.url}/admin/login/")
        form = {"username": "admin", "password": password, "csrfmiddlewaretoken": session.cookies["csrftoken"]}
        return session.post(f"{site.url}/admin/login/", form, allow_redirects=False).status_code


@pytest.mark.parametrize(("proxy", "is_believed"), [("127.0.0.1", True), ("*", True), ("", False), ("::1", False)])
def test_only_the_proxy_is_believed_about_a_clients_address(empty_site, proxy, is_believed):
    empty_site.variables |= {"PARTDB_HTTPS": "no", "PARTDB_PROXY": proxy}
    empty_site.serve("--only", "web")
    empty_site.python(f"User.objects.create_superuser('admin', password={PASSWORD!r})")
    for _ in range(5):
        sign_in(empty_site, "guess", "192.0.2.1")
    assert sign_in(empty_site, PASSWORD, "192.0.2.2") == (302 if is_believed else 429)
    # A proxy puts the address that it sees after any that the client has sent.
    assert sign_in(empty_site, PASSWORD, "192.0.2.2, 192.0.2.1") == 429


def test_a_proxy_that_is_no_address_stops_the_start(empty_site):
    empty_site.variables["PARTDB_PROXY"] = "yes"
    assert "Set PARTDB_PROXY" in empty_site.run("check", check=False).stderr
