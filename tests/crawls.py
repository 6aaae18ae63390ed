"""Numbered pages, as folders and WARC archives, and runs of `xqmid extract` over them."""

import gzip
import json
import subprocess
import sys
import time

from click.testing import CliRunner

from xqmid.cli import main

#: Gives each paragraph as a record, and never finishes one that says "hang".
RULE = """
declare function local:spin($n as xs:integer) as xs:integer { if ($n lt 0) then $n else local:spin($n + 1) };
<r>{ //*:p ! <i><n>{ if (. = "hang") then local:spin(position()) else string() }</n></i> }</r>
"""
HTML = "HTTP/1.1 200 OK\r\nContent-Type: text/html"


def page(text):
    return f"<!doctype html><title>Page</title><p>{text}</p>".encode()


def folder_of(path, texts):
    path.mkdir(exist_ok=True)
    for number, text in enumerate(texts):
        (path / f"page{number}.html").write_bytes(page(text))
    return path


def rule_in(folder, text=RULE):
    (folder / "r.xq").write_text(text)
    return folder / "r.xq"


def record(url, body, http=HTML, warc="WARC-Type: response"):
    block = f"{http}\r\n\r\n".encode() + body
    head = f"WARC/1.1\r\n{warc}\r\nWARC-Target-URI: {url}\r\nContent-Length: {len(block)}\r\n\r\n"
    return head.encode() + block + b"\r\n\r\n"


def archive(path, records, level=6):
    """Gzipped record by record if the name says so."""
    zipped = path.suffix == ".gz"
    path.write_bytes(b"".join(gzip.compress(each, level, mtime=0) if zipped else each for each in records))
    return path


def numbered(count):
    return [record(f"https://shop.example/{number}", page(number)) for number in range(count)]


def extract(*arguments, stdin=None):
    return CliRunner().invoke(main, ["extract", *map(str, arguments)], input=stdin, catch_exceptions=False)


def texts(jsonl):
    return [json.loads(line)["n"] for line in jsonl.splitlines()]


def started(*arguments, **options):
    command = [sys.executable, "-m", "xqmid", "extract", *map(str, arguments)]
    return subprocess.Popen(command, **{"stderr": subprocess.PIPE, "text": True} | options)


def wait_until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    raise AssertionError("the awaited state never came")
