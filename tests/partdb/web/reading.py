from lxml import html


def text_of(response):
    """What a visitor reads in the page's main part."""
    assert response.status_code == 200
    return " ".join(html.fromstring(response.text).find(".//main").text_content().split())


def links_of(response):
    return html.fromstring(response.text).xpath("//a/@href | //img/@src")
