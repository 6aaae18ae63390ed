"""Pages that stand in the way are named, and real pages are not."""

import pytest

from xqmid.page import parse
from xqmid.page.block_page import detect_block_page

MENU = "<nav><a href=/>Home</a><a href=/a>Books</a><a href=/b>Help</a></nav>"
FORM = (
    "<form><label>Email <input name=u></label><label>Password <input type=password></label><button>Go</form>"
)
BANNER = "<div class=cookie-bar>We use cookies to improve this site. <button>Accept</button></div>"
PROSE = (
    "<p>We are a small shop by the harbour, and have sold books of every kind since the ferry first ran.</p>"
)


@pytest.mark.parametrize(
    ("html", "cause"),
    [
        ("<div id=root></div><script src=a.js></script>", "JavaScript"),
        (f"{MENU}<app-root>Loading…</app-root>{BANNER}<script src=a.js></script>", "JavaScript"),
        ("<noscript>You need to enable JavaScript to run this app.</noscript><div></div>", "JavaScript"),
        ("<h1>Books</h1><li>{{ book.title }}</li><script src=a.js></script>", "JavaScript"),
        ("<title>404 Not Found</title><h1>Not Found</h1><hr>nginx", "not found"),
        (f"{MENU}<p>요청하신 페이지를 찾을 수 없습니다.", "not found"),
        ("<title>502 Bad Gateway</title><p>nginx", "error page"),
        (f"{MENU}<h1>Wartungsarbeiten</h1><p>Bald geht es weiter.", "maintenance"),
        (f"<title>Shop</title>{MENU}<h1>Sign in</h1>{FORM}<a href=/r>Forgot it?</a>", "login"),
        (f"<h1>Welcome back</h1>{FORM}", "login"),
        ("<p>ログインが必要です。", "login"),
        (
            "<h1>Before you continue</h1><p>We use cookies.<form><input type=submit value='Accept all'>",
            "consent",
        ),
        (BANNER, "consent"),
        ("<title>Just a moment...</title><p>Enable JavaScript and cookies to continue", "bot check"),
        ("<div class=g-recaptcha></div><script src=a.js></script>", "bot check"),
        ("<p>Подтвердите, что вы не робот", "bot check"),
        ("<frameset><frame src=a.html></frameset>", "frames"),
        ("<meta http-equiv=refresh content='0; URL=/new'>", "redirects"),
        ("<?xml version='1.0'?><rss><channel><item>x</item></channel></rss>", "feed"),
        ("<html></html>", "no text"),
    ],
)
def test_an_obstacle_is_named(html, cause):
    assert cause in detect_block_page(parse(html.encode()))


@pytest.mark.parametrize(
    "html",
    [
        f"{MENU}<h1>About us</h1>{PROSE}<div><h2>Log in</h2>{FORM}</div>{BANNER}<script src=a.js></script>",
        f"{MENU}<h1>Search</h1><p>No results found.</p>{FORM}{BANNER}",
        f"{MENU}<h1>Events</h1><ul id=events></ul><aside>{FORM}</aside>{BANNER}<script src=a.js></script>",
        f"<title>Page not found: a history of the 404</title>{PROSE * 20}",
        f"<h1>Contact</h1>{PROSE}<form><div class=g-recaptcha></div></form>",
        f"<noscript>Please enable JavaScript.</noscript><div id=app><h1>About us</h1>{PROSE}</div>",
        f"<h1>Oat cookies</h1>{PROSE}{BANNER}",
        "<h1>404 books</h1><p>Our shelves are full.",
    ],
)
def test_a_real_page_is_no_obstacle(html):
    assert detect_block_page(parse(html.encode())) is None


def test_no_sample_is_an_obstacle(samples):
    files = list(samples.glob("*/*.html"))
    assert len(files) >= 5
    assert [file for file in files if detect_block_page(parse(file.read_bytes()))] == []
