import pytest
from werkzeug.test import Client

from ballotocr.errors import UsageError
from ballotocr.web.guard import Guard
from ballotocr.web.server import new_app, posted, reply


def guarded(host="127.0.0.1"):
    app = new_app(__name__)
    app.get("/", endpoint="home")(lambda: "secret")
    app.post("/double", endpoint="double")(lambda: reply(2 * posted(int)))

    @app.get("/mistake")
    def mistake():
        raise UsageError("Do this instead.")

    guard = Guard(app, host)
    return Client(guard), f"/{guard.token}"


def test_the_token_opens_the_page_and_the_shared_files():
    client, root = guarded()
    page = client.get(root, follow_redirects=True)
    assert page.text == "secret"
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    assert client.get(f"{root}/shared/base.css").mimetype == "text/css"
    assert client.post(f"{root}/double", json=2, headers={"Origin": "http://localhost"}).json == 4


@pytest.mark.parametrize("path", ["/", "/shared/base.css", "/wrong/", "/令牌/"])
def test_nothing_opens_without_the_token(path):
    client, root = guarded()
    refused = client.get(path)
    assert refused.status_code == 403
    assert root not in refused.text


def test_each_start_has_a_new_token():
    assert guarded()[1] != guarded()[1]


@pytest.mark.parametrize(
    ("listening", "name", "status"),
    [
        ("127.0.0.1", "127.0.0.1:8000", 200),
        ("127.0.0.1", "[::1]:8000", 200),
        ("127.0.0.1", "other.example", 403),
        ("127.0.0.1", "localhost.other.example", 403),
        ("127.0.0.1", "192.0.2.7", 403),
        ("0.0.0.0", "192.0.2.7:8000", 200),
        ("0.0.0.0", "other.example", 403),
        ("Hall.example", "hall.example:8000", 200),
    ],
)
def test_host_names(listening, name, status):
    client, root = guarded(listening)
    assert client.get(f"{root}/", headers={"Host": name}).status_code == status


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.example"},
        {"Origin": "http://localhost:81"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_sites_can_neither_read_nor_post(headers):
    client, root = guarded()
    assert client.get(f"{root}/", headers=headers).status_code == 403
    assert client.post(f"{root}/double", json=2, headers=headers).status_code == 403


def test_a_link_in_a_message_opens_the_page():
    client, root = guarded()
    assert (
        client.get(f"{root}/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}).text == "secret"
    )


def test_mistakes_come_back_as_messages():
    client, root = guarded()
    assert client.get(f"{root}/mistake").json == {"error": "Do this instead."}
    assert client.post(f"{root}/double", json="two").status_code == 400
    assert client.post(f"{root}/double", data="2").status_code == 415
