import gzip
import io
import zlib

import brotli
import pytest
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from tests.crawls import HTML, archive, numbered, page, record
from xqmid import limits
from xqmid.fetch.archives import Stretch, compile_site_filter

URL = "https://shop.example/"
both = pytest.mark.parametrize("name", ["a.warc", "a.warc.gz"])


def stretch(path, **options):
    return Stretch(path, path.name, 0, path.stat().st_size, exact=True, **options)


def only(tmp_path, body, *headers, **options):
    [capture] = stretch(
        archive(tmp_path / "a.warc", [record(URL, body, "\r\n".join([HTML, *headers]), **options)])
    )
    return capture


@both
def test_what_warcio_writes_is_read(tmp_path, name):
    with (tmp_path / name).open("wb") as file:
        writer = WARCWriter(file, gzip=name.endswith(".gz"))
        writer.write_record(writer.create_warcinfo_record(name, {"software": "test"}))
        headers = StatusAndHeaders(
            "200 OK", [("content-type", 'TEXT/HTML; Charset="KS_C_5601-1987"')], "HTTP/1.1"
        )
        body = io.BytesIO(page(1))
        writer.write_record(
            writer.create_warc_record(URL, "response", body, len(page(1)), http_headers=headers)
        )
    [capture] = stretch(tmp_path / name)
    assert (capture.url, capture.data, capture.charset) == (URL, page(1), "euc-kr")


def test_only_successful_html_responses_are_pages(tmp_path):
    records = [
        record(URL, b"", "GET / HTTP/1.1", "WARC-Type: request"),
        record(URL, page(0), warc="WARC-Type: revisit"),
        *(record(URL, page(0), HTML.replace("200", status)) for status in ("206", "301", "404")),
        record(URL, page(0), HTML.replace("text/html", "text/plain")),
        record(URL, b"a { color: red }", "HTTP/1.1 200 OK"),
        record("dns:shop.example", page(0)),
        record(f"<{URL}1>", page(1), "HTTP/2 200"),
        record(f"{URL}2", page(2), f"{HTML}; charset=nonsense"),
    ]
    read = stretch(archive(tmp_path / "a.warc", records))
    assert [(each.url, each.charset) for each in read] == [(f"{URL}1", None), (f"{URL}2", None)]
    assert read.skipped == 7


def test_a_resource_is_read_if_it_is_a_page(tmp_path):
    head = "WARC-Type: resource\r\nWARC-Date: 2020-01-01T00:00:00Z\r\nContent-Type: "
    records = [record(URL, page(1), "", head + kind) for kind in ("text/html", "image/png")]
    read = stretch(archive(tmp_path / "a.warc", records))
    assert [(each.data.strip(), each.fetched) for each in read] == [(page(1), 1577836800)]
    assert read.skipped == 1


@pytest.mark.parametrize(
    ("header", "body"),
    [
        (
            "Transfer-Encoding: chunked",
            b"5\r\n%s\r\n%x\r\n%s\r\n0\r\n\r\n" % (page(1)[:5], len(page(1)) - 5, page(1)[5:]),
        ),
        ("Content-Encoding: br", brotli.compress(page(1))),
        ("Content-Encoding: deflate", zlib.compress(page(1))),
        (f"Content-Length: {len(page(1))}", page(1)),
    ],
    ids=["chunked", "br", "deflate", "length"],
)
def test_a_body_is_read_as_sent_or_as_decoded_but_never_in_part(tmp_path, header, body):
    assert only(tmp_path, body, header).data == only(tmp_path, page(1), header).data == page(1)
    assert only(tmp_path, body[:-9], header).fault.startswith(f"{URL} in a.warc: ")


def test_a_page_that_the_crawler_cut_or_that_is_too_large_is_a_fault(tmp_path, monkeypatch):
    assert (
        "only a part" in only(tmp_path, page(1), warc="WARC-Type: response\r\nWARC-Truncated: length").fault
    )
    monkeypatch.setattr(limits, "PAGE_BYTES", 10)
    assert "limit" in only(tmp_path, page(1)).fault


@both
def test_an_archive_cut_at_any_byte_gives_whole_pages_and_a_fault(tmp_path, name):
    first = archive(tmp_path / name, numbered(1)).stat().st_size
    whole = archive(tmp_path / name, numbered(2)).read_bytes()
    for size in range(first + 1, len(whole) - 4):
        (tmp_path / name).write_bytes(whole[:size])
        assert [(each.data, bool(each.fault)) for each in stretch(tmp_path / name)] == [
            (page(0), False),
            (b"", True),
        ]


@both
def test_reading_goes_on_after_damage(tmp_path, name):
    whole = archive(tmp_path / name, numbered(3)).read_bytes()
    (tmp_path / name).write_bytes(whole[: len(whole) // 2] + whole[len(whole) // 2 + 9 :])
    first, damaged, last = stretch(tmp_path / name)
    assert (first.data, last.data) == (page(0), page(2))
    assert damaged.fault.startswith(f"{name}, byte ")


def test_an_archive_gzipped_as_a_whole_is_told_so(tmp_path):
    (tmp_path / "a.warc.gz").write_bytes(gzip.compress(b"".join(numbered(3))))
    [capture] = stretch(tmp_path / "a.warc.gz")
    assert "gunzip it" in capture.fault


@pytest.mark.parametrize(
    ("site", "url", "wanted"),
    [
        ("shop.example", "https://www.SHOP.example:8443/a", True),
        ("https://shop.example/", "http://shop.example", True),
        ("shop.example", "https://myshop.example/", False),
        ("shop.example", "https://shop.example.other.example/", False),
        ("shop.example", "https://other.example/?from=www.shop.example", False),
        ("shop.example/list?q=", "https://shop.example/list?q=xml", True),
        ("shop.example/books/", "https://shop.example/music/1", False),
        ("*/*/reviews", "https://shop.example/books/1/reviews", True),
    ],
)
def test_sites(site, url, wanted):
    assert bool(compile_site_filter([site]).match(url)) == wanted
