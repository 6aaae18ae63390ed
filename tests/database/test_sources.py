import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest

from tests.loopback import Answer
from tests.workspaces import listing
from xqmid import Database, DriftError
from xqmid.database.errors import FetchLimitError, SourceError, UnknownSourceError
from xqmid.database.sources import locations
from xqmid.engine.errors import QuerySyntaxError, TimeLimitError
from xqmid.engine.resolver import Resolver
from xqmid.errors import UsageError

RSS = """
<?xml version="1.0"?>
<rss version="2.0"><channel><title>N</title><item><title>{}</title></item></channel></rss>"""


def echo(visit):
    return listing(*(value.replace("&", "&amp;") for value in visit.parameters.values()))


def test_a_query_across_a_file_and_a_site(desk, serve):
    desk.saved("서점", ("가", 10), ("나", 100))
    desk.source("shop", serve({"/": listing(("a", 5), ("b", 20))}).url)
    assert desk.query('(doc("서점"), collection("shop"))/*/*[price < 20]/title') == (
        "<title>가</title>\n<title>a</title>"
    )


def test_the_order_of_documents_is_the_querys_own(desk):
    desk.saved("a", "a")
    desk.saved("b", "b")
    for first, second in ["ab", "ba", "ab"]:
        assert desk.query(f'(doc("{first}"), doc("{second}"))//title/text()') == f"{first}\n{second}"


def test_a_computed_source_stays_parsed_but_never_stale(desk, monkeypatch):
    desk.saved("a", "a")
    desk.saved("b", "b")
    asked, answer = [], Resolver.answer
    monkeypatch.setattr(Resolver, "answer", lambda *arguments: asked.append(answer(*arguments)))

    def titles(names):
        return desk.query("($names ! doc(.))//title/text()", {"names": list(names)}).split()

    assert (titles("ab"), titles("ab"), titles("ab"), len(asked)) == (["a", "b"], ["a", "b"], ["a", "b"], 2)
    assert titles("ba") == ["b", "a"]
    desk.write("a.html", listing("new"))
    assert titles("ab") == ["new", "b"]


def test_a_glob_counts_its_files_and_notices_changes(desk):
    for number in (10, 2):
        desk.write(f"pages/p{number}.html", listing(f"t{number}"))
    desk.source("shop", "pages/*.html")
    assert desk.titles("shop") == ["t2", "t10"]
    desk.write("pages/p1.html", listing("t1"))
    desk.write("pages/p2.html", listing("new"))
    assert desk.titles("shop") == ["t1", "new", "t10"]
    desk.workspace.put_source("shop", pages=["none/*.html"])
    with pytest.raises(SourceError, match=r"no file matches none/\*\.html"):
        desk.titles("shop")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "euc-kr"])
def test_xml_is_read_as_it_is(desk, encoding):
    declared = f'<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?>'
    desk.xml("books", f'{declared}<!DOCTYPE b [<!ENTITY e "책">]><b n="1">&e;<i/></b>'.encode(encoding))
    assert desk.query('doc("books")') == '<b n="1">책<i/></b>'


def test_a_feed_declared_euc_kr_may_hold_cp949(desk):
    desk.xml("feed", '<?xml version="1.0" encoding="EUC-KR"?><rss>똠방</rss>'.encode("cp949"))
    assert desk.query('string(doc("feed"))') == "똠방"


def test_xml_cannot_include_a_file(desk):
    desk.xml("a", f'<!DOCTYPE a [<!ENTITY e SYSTEM "{desk.write("own.txt", "mine").as_uri()}">]><a>&e;</a>')
    with pytest.raises(SourceError, match="not well-formed"):
        desk.query('doc("a")')


def test_several_xml_files(desk):
    for name in "ab":
        desk.write(f"{name}.rss", RSS.format(name))
        desk.write(f"{name}.xml", f"<books><book><title>{name}</title></book></books>")
    desk.workspace.put_source("news", pages=["*.rss"])
    desk.workspace.put_source("books", pages=["*.xml"])
    assert desk.query('collection("news")/rss/channel/item/title/text()') == "a\nb"
    assert desk.titles("books") == ["a", "b"]


def test_a_feed_with_a_rule(desk, serve):
    site = serve({"/": Answer(RSS.format("a"), headers={"Content-Type": "application/rss+xml"})})
    desk.workspace.put_source("news", pages=[site.url])
    assert desk.query('doc("news")/rss/@version/string()') == "2.0"
    desk.write("rules/news.xq", "<news>{ //item }</news>")
    assert desk.titles("news") == ["a"]


def test_html_without_a_rule_says_to_learn_one(desk):
    desk.workspace.put_source("shop", pages=[desk.write("a.html", "<ul><li>a</li></ul>")])
    with pytest.raises(SourceError, match="xqmid learn shop"):
        desk.titles("shop")


@pytest.mark.parametrize("value", ["c++ & go", "한글/?#=%", "@other.example", "${HOME}", "{q}"])
def test_a_parameter_arrives_as_it_was_given(desk, serve, value):
    site = serve({"/s": echo})
    desk.source("get", site.url + "/s?q={q}")
    desk.source("post", site.url + "/s", form={"q": "{q}"})
    assert desk.titles(f"get?q={quote(value, safe='')}") == [value]
    assert desk.query('doc("post?q=" || encode-for-uri($q))//title/text()', {"q": value}) == value
    assert [visit.method for visit in site.visits] == ["GET", "POST"]


def test_a_parameter_is_sent_in_the_sites_encoding(desk, serve):
    site = serve({"/s": listing("a")})
    desk.source("shop", site.url + "/s?q={q}", encoding="euc-kr", parameters={"q": "책"})
    desk.titles("shop")
    assert site.paths == ["/s?q=%C3%A5"]


@pytest.mark.parametrize(
    ("uri", "said"),
    [("shop", "needs the parameter q"), ("shop?qq=1", "no parameter 'qq'"), ("shop?q=1&q=2", "twice")],
)
def test_faulty_parameters(desk, serve, uri, said):
    desk.source("shop", serve().url + "/a/{q}/b")
    with pytest.raises(UsageError, match=said):
        desk.query("doc($uri)", {"uri": uri})


def test_a_parameter_cannot_climb_the_path(desk, serve):
    site = serve()
    desk.source("shop", site.url + "/a/{q}/b")
    with pytest.raises(SourceError, match=r"cannot be \. or \.\."):
        desk.titles("shop?q=..")
    assert not site.visits


def test_only_sources_can_be_read(desk, serve):
    site = serve({"/": "<a/>"})
    desk.saved("shop", "a")
    for uri in (site.url, desk.write("own.xml", "<a/>").as_uri(), "../own.xml", "own.xml"):
        for text in (f'doc("{uri}")', "doc($uri)", "collection($uri)"):
            with pytest.raises(UnknownSourceError):
                desk.query(text, {"uri": uri})
    assert not site.visits
    with pytest.raises(UnknownSourceError, match="did you mean shop"):
        desk.query('doc("shpo")')
    assert (
        desk.query('doc-available("shop"), doc-available("no"), try { doc("no") } catch * { 0 }')
        == "true\nfalse\n0"
    )


def test_only_what_the_query_reaches_is_fetched_and_in_parallel(desk, serve):
    together = threading.Barrier(3, timeout=20)

    def meet(_):
        together.wait()
        return listing("a")

    sites = [serve({"/": meet}) for _ in range(4)]
    for number, site in enumerate(sites):
        desk.source(f"s{number}", site.url)
    assert desk.query('count((doc("s0"), doc("s1"), doc("s2"))/*/*)') == "3"
    assert [len(site.visits) for site in sites] == [1, 1, 1, 0]


def test_a_faulty_query_waits_for_no_site(desk, serve):
    release = threading.Event()
    desk.source("slow", serve({"/": lambda _: release.wait(20) and listing("a")}).url)
    with pytest.raises(QuerySyntaxError):
        desk.query('doc("slow")/*/*[')
    assert not desk.database._resources.recall("slow", desk.workspace.settings)
    release.set()


def test_caching_refreshing_and_going_offline(desk, serve):
    site = serve({"/": listing("old")})
    desk.source("shop", site.url)
    first = desk.query('doc("shop")')
    assert "1 records, 1 page, 1 downloaded, 0 already" in str(first.explanation)
    assert "shop: in memory" in str(desk.query('doc("shop")').explanation)
    with Database() as other:
        assert "0 downloaded, 1 already" in str(other.query('doc("shop")').explanation)
    site.pages["/"] = listing("new")
    assert (desk.titles("shop"), desk.titles("shop", refresh=True)) == (["old"], ["new"])
    desk.workspace.put_source("shop", lifetime=0)
    site.pages["/"] = listing("newer")
    assert (desk.titles("shop", offline=True), desk.titles("shop")) == (["new"], ["newer"])


def test_a_damaged_cache_is_only_a_miss(desk):
    desk.saved("shop", "a")
    desk.titles("shop")
    [entry] = (desk.folder.parent / "cache" / "extracted").iterdir()
    for damaged in (entry.read_bytes().replace(b">a<", b">b<"), entry.read_bytes()[:20], b""):
        entry.write_bytes(damaged)
        with Database() as database:
            assert database.query('doc("shop")//title/text()') == "a"


def test_a_process_killed_while_writing_harms_no_other(desk):
    desk.saved("shop", "a")
    before = desk.workspace.file.read_text()
    dying = "import os, xqmid; os.replace = lambda *_: os.kill(os.getpid(), 9); database = xqmid.Database(); "
    for writing in ("database.document('shop')", "database.workspace.remove('shop')"):
        assert subprocess.run([sys.executable, "-c", dying + writing]).returncode == -9
    assert desk.workspace.file.read_text() == before
    desk.workspace.put_source("shop", max_pages=1)
    assert desk.titles("shop") == ["a"]


def test_a_page_that_fails_its_rule_leaves_the_cache_as_it_was(desk, serve):
    site = serve({"/": listing("a")})
    desk.source("shop", site.url)
    desk.titles("shop")
    site.pages["/"] = "<h1>Closed for stocktaking</h1><p>Back on Monday.</p>"
    with pytest.raises(SourceError) as raised:
        desk.titles("shop", refresh=True)
    assert isinstance(raised.value.cause, DriftError)
    with Database() as database:
        assert database.query('doc("shop")//title/text()', offline=True) == "a"


def test_one_logins_document_never_serves_another(desk, serve, monkeypatch):
    site = serve({"/": lambda visit: listing(visit.headers["Who"][0])})
    desk.source("shop", site.url, headers={"Who": "${WHO}"})
    for who in ("ann-12345", "bob-12345"):
        monkeypatch.setenv("WHO", who)
        assert desk.titles("shop") == [who[0]]


def test_threads_share_one_fetch(desk, serve):
    site = serve({"/": listing("a", "b")})
    desk.source("shop", site.url)
    with ThreadPoolExecutor(2) as threads:
        answers = threads.map(lambda n: desk.query('count(doc("shop")/*/*) + $n', {"n": n}), range(40))
        assert list(answers) == [str(n + 2) for n in range(40)]
    assert len(site.visits) == 1


def test_a_failed_source_fails_the_query_or_marks_it_partial(desk, serve):
    desk.saved("good", "a")
    desk.source("bad", serve().url + "/gone")
    both = '(doc("good"), doc("bad"))//title'
    for text in (both, 'doc("b" || $ad)', f"try {{ {both} }} catch * {{ () }}"):
        with pytest.raises(SourceError, match=r"source bad: .*404"):
            desk.query(text, {"ad": "ad"})
    answer = desk.query(both, partial=True)
    assert answer.partial
    assert [failure.source for failure in answer.failures] == ["bad"]
    assert answer.startswith("<title>a</title>\n<!-- partial result: source bad: ")
    assert not desk.query('doc("good")', partial=True).partial
    assert desk.query('if ($a) then count(doc("good")) else doc("bad")', {"a": True}) == "1"


def test_the_fetch_limit_holds_even_for_a_partial_query(desk, serve):
    site = serve({"/": echo})
    desk.source("shop", site.url + "/?q={q}")
    desk.configure("[limits]\nfetches = 3")
    with pytest.raises(FetchLimitError, match="fetches"):
        desk.query('(1 to 9) ! doc("shop?q=" || .)', partial=True)
    assert len(site.visits) == 3


def test_a_rule_written_by_hand_is_held_to_the_limits(desk):
    desk.workspace.put_source("shop", pages=[desk.write("a.html", listing("a"))])
    desk.write("rules/shop.xq", "<shop>{ //*:li ! <item><title>{ upper-case(*:a) }</title></item> }</shop>")
    assert desk.titles("shop") == ["A"]
    desk.write(
        "rules/shop.xq", f'<s><i>{{ unparsed-text("{desk.write("own.txt", "mine").as_uri()}") }}</i></s>'
    )
    with pytest.raises(SourceError, match="prohibited"):
        desk.titles("shop")
    desk.configure("[limits]\ntime = 0.3")
    desk.write("rules/shop.xq", "declare function local:f($n) { local:f($n + 1) }; <s>{ local:f(1) }</s>")
    with pytest.raises(SourceError, match=r"rules/shop\.xq was stopped") as raised:
        desk.titles("shop")
    assert isinstance(raised.value.cause, TimeLimitError)


def test_the_pages_of_a_source_need_no_rule(desk, serve):
    site = serve({"/s": echo})
    desk.workspace.put_source("shop", pages=[site.url + "/s?q={q}"])
    [page] = desk.database.pages("shop", {"q": "xml"})
    assert (page.url, ">xml<" in page.xhtml) == (site.url + "/s?q=xml", True)


def test_a_url_is_known_as_a_template_filled_in(desk):
    source = desk.workspace.put_source("shop", pages=["https://shop.example/{kind}?q={q}"])
    assert locations.match_parameters(source, "https://shop.example/b?q=a+%26") == {"kind": "b", "q": "a &"}
    for other in ("https://shop.example/b?q=a&sort=new", "https://shop.example/{kind}?q={q}", "page.html"):
        assert locations.match_parameters(source, other) is None


def test_a_cookie_file_may_lie_in_the_home_folder(desk, serve, monkeypatch):
    site = serve({"/": lambda visit: listing(visit.headers["Cookie"])})
    monkeypatch.setenv("HOME", str(desk.write("home/jar", "127.0.0.1 FALSE / FALSE 0 a b").parent))
    desk.source("shop", site.url)
    desk.configure('cookies = "~/jar"')
    assert desk.titles("shop") == ["a=b"]
