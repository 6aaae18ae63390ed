(:~ What the page's links are relative to. :)
declare variable $local:base as xs:string := string(/*/@xml:base);

(:~ The base's scheme and host. :)
declare variable $local:origin as xs:string := replace($local:base, "^([^:]+:(//[^/?#]*)?).*", "$1");

(:~ The base up to the last slash of its path. :)
declare variable $local:folder as xs:string :=
  replace(replace($local:base, "[?#].*", ""), "^([^:]+://[^/]*)$|^(.*)/[^/]*$", "$1$2") || "/";

(:~ A link as a browser resolves it; nothing for one that leads nowhere.
    fn:resolve-uri refuses links that browsers take, and misreads "?page=2". :)
declare function local:url($link as xs:string?) as xs:string? {
  let $link := translate($link, "&#9;&#10;&#13;", "")
  let $link := if (contains($link, " ")) then replace($link, "^ +| +$", "") else $link
  let $link := if (contains($link, "\")) then local:with-path($link, translate(?, "\", "/")) else $link
  let $first := substring($link, 1, 1)
  let $scheme := lower-case(substring-before($link, ":"))
  where not($link = ("", "#") or $scheme = ("javascript", "vbscript", "data", "blob", "about"))
  let $url :=
    if (not($local:base) or $scheme = ("https", "http")) then $link
    else if (starts-with($link, "//")) then substring-before($local:base, ":") || ":" || $link
    else if ($first eq "/") then $local:origin || $link
    else if ($first eq "#") then substring-before($local:base || "#", "#") || $link
    else if ($first eq "?") then substring-before(translate($local:base, "#", "?") || "?", "?") || $link
    else if ($scheme and matches($scheme, "^[a-z][a-z0-9+.\-]*$")) then $link
    else $local:folder || $link
  (: Regular expressions are slow, and most links need none. :)
  let $host := substring-before(substring-after($url, "//") || "/", "/")
  let $plain :=
    substring-before($url, "://") = ("https", "http")
    and translate($url, " []#%", "") eq $url and not(contains($url, "/."))
    and not(contains($host, ":") or contains($host, "@"))
  return if ($plain) then $url else local:mended($url)
};

(:~ The URL without dot segments, and with what xs:anyURI forbids escaped; nothing if its host is unusable. :)
declare function local:mended($url as xs:string) as xs:string? {
  let $origin := replace("^" || $url, "^\^(([a-zA-Z][a-zA-Z0-9+.\-]*:)?(//[^/?#]*)?).*", "$1")
  let $rest := substring($url, string-length($origin) + 1)
  let $rest :=
    if (not($origin or starts-with($rest, "/"))) then local:with-path($rest, replace(?, ":", "%3A"))
    else if (starts-with($rest, "/") and contains($rest, "/.")) then local:with-path($rest, function($path) {
      let $steps := tail(tokenize(replace($path, "/\.\.?$", "$0/"), "/"))
      return "/" || string-join(fold-left($steps, (), function($kept, $step) {
        if ($step = "..") then $kept[position() < last()] else ($kept, $step[. != "."])
      }), "/")
    })
    else $rest
  let $rest := $rest
    => replace("%([0-9a-fA-F]{2})", "&#9;$1") => replace("%", "%25") => translate("&#9;", "%")
    => replace(" ", "%20") => replace("\[", "%5B") => replace("\]", "%5D")
  let $fragment := substring-after($rest, "#")
  where matches($origin, "^([^/]*|[^/]*//([^@%\[\] ]*@)?([^:@%\[\] ]*|\[[0-9a-fA-F:.]+\])(:[0-9]{1,5})?)$")
  return $origin || substring($rest, 1, string-length($rest) - string-length($fragment)) || replace($fragment, "#", "%23")
};

(:~ The link with all before its query and fragment changed. :)
declare function local:with-path($link as xs:string, $change as function(*)) as xs:string {
  let $path := replace($link, "[?#].*", "")
  return $change($path) || substring($link, string-length($path) + 1)
};

(:~ Where the node, a link around it, or the first link in it leads. :)
declare function local:href($node as node()) as attribute()? {
  ($node/ancestor-or-self::*[@href][self::h:a or self::h:run][1], $node//h:a[@href][local:shown(.)])[1]
    ! local:url(@href) ! attribute href { . }
};

(:~ An image's URL. A lazy image keeps the real one aside and a placeholder in @src. :)
declare function local:image($image as element()) as xs:string? {
  let $lazy := $image/@*[starts-with(name(), "data-")][name() = (
    "data-src", "data-original", "data-lazy-src", "data-lazy", "data-original-src", "data-echo",
    "data-lazyload", "data-ks-lazyload", "data-ks-lazyload-custom", "data-bg", "data-background-image"
  )]
  let $sets := function($sets) { $sets ! substring-before(replace(normalize-space(), ", ", " ") || " ", " ") }
  let $is-placeholder := function($source) {
    not(ends-with($source, ".jpg"))
    and matches($source, "/(blank|spacer|pixel|transparent|loading|lazy|1x1)[^/]*\.(gif|png|svg)", "i")
  }
  where local:shown($image)
  return head((
    $lazy,
    $sets($image/(@data-srcset, @data-lazy-srcset)),
    $image/@src[not($is-placeholder("/" || .))],
    $sets($image/@srcset),
    $image/@style[contains(., "url(")] ! translate(substring-before(substring-after(., "url("), ")"), "'""", "")
  ) ! local:url(.))
};
