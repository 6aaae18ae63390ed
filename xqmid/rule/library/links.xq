(:~ What the page's links are relative to. :)
declare variable $local:base as xs:string := string(/*/@xml:base);

(:~ Its scheme and host. :)
declare variable $local:origin := replace("^" || $local:base, "^\^([^:/]+:(//[^/?#]*)?)?.*", "$1");

(:~ A link as a browser resolves it. Nothing if it leads nowhere. Most links need no mending. :)
declare function local:url($link as xs:string?) as xs:string? {
  let $start := if (starts-with($link, "/")) then "/" else ("https://", "http://")[starts-with($link, .)]
  return if (not($start) or matches(substring-after($link, $start), "[\s\\\[\]#:@]") or contains($link, "/.")
      or (contains($link, "%") and (matches($link, "%.?([^0-9a-fA-F]|$)") or matches($link, "^[a-z:]*//[^/]*%"))))
    then local:resolve($link)
    else if ($start ne "/") then $link
    else (if (starts-with($link, "//")) then substring-before($local:base, "//") else $local:origin) || $link
};

(:~ The same for any link, escaped for xs:anyURI. fn:resolve-uri refuses some links, and misreads "?page=2". :)
declare function local:resolve($link as xs:string?) as xs:string? {
  let $link := replace(translate($link, "&#9;&#10;&#13;", ""), "^ +| +$", ""), $path := replace($link, "[?#].*", "")
  let $link := translate($path, "\", "/") || substring($link, string-length($path) + 1), $first := substring($link, 1, 1)
  where not($link = ("", "#") or lower-case(substring-before($link, ":")) = ("javascript", "vbscript", "data", "blob", "about"))
  let $url := (if (not($local:base) or matches($link, "^[a-zA-Z][a-zA-Z0-9+.\-]*:")) then ""
    else if ($first eq "/") then (if (starts-with($link, "//")) then substring-before($local:base, "//") else $local:origin)
    else if ($first = ("#", "?")) then replace($local:base, "[#" || $first || "].*", "")
    else replace(replace($local:base, "[?#].*", ""), "^([^:]+://[^/]*)$|^(.*)/[^/]*$", "$1$2") || "/") || $link
  let $part := tokenize(replace("^" || $url, "^\^(([a-zA-Z][a-zA-Z0-9+.\-]*:)?(//[^/?#]*)?)([^?#]*)([^#]*#?)", "$1&#9;$4&#9;$5&#9;"), "&#9;")
  let $path := if (not($part[1] or starts-with($part[2], "/"))) then replace($part[2], ":", "%3A")
    else if (not(starts-with($part[2], "/") and contains($part[2], "/."))) then $part[2]
    else string-join(fold-left(tail(tokenize(replace($part[2], "/\.\.?$", "$0/"), "/")), (), function($kept, $step) {
      if ($step = "..") then $kept[position() < last()] else ($kept, $step[. != "."] ! ("/" || .)) }))
  where matches($part[1], "^([^/]*|[^/]*//([^@%\[\] ]*@)?([^:@%\[\] ]*|\[[0-9a-fA-F:.]+\])(:[0-9]{1,5})?)$")
  return $part[1] || ($path || $part[3] || replace($part[4], "#", "%23")) => replace("%([0-9a-fA-F]{2})", "&#9;$1")
    => replace("%", "%25") => translate("&#9;", "%") => replace(" ", "%20") => replace("\[", "%5B") => replace("\]", "%5D")
};

(:~ Where the node, or a link around or in it, leads. :)
declare function local:href($node as node()) as attribute()? {
  ($node/ancestor-or-self::*[@href][self::h:a or self::h:run][1], $node//h:a[@href][local:shown(.)])[1]
    ! local:url(@href) ! attribute href { . }
};

(:~ The text and link of each node that has text. :)
declare function local:linked($nodes as node()*) as map(*)* {
  for $node in $nodes return local:text($node)[.] ! map { "text": ., "href": local:href($node) }
};

(:~ Where each element leads, or the URL that an attribute or string spells. :)
declare function local:links($nodes as item()*) as xs:string* {
  $nodes ! (if (. instance of element()) then local:href(.) ! string() else local:url(string()))[.]
};

(:~ The URL of each image. A lazy image keeps the real one aside and a placeholder in @src. :)
declare function local:images($images as element()*) as xs:string* {
  $images[local:shown(.)] ! head((@*[starts-with(name(), "data-")][substring(name(), 6) = ("src", "original", "lazy-src", "lazy",
      "original-src", "echo", "lazyload", "ks-lazyload", "ks-lazyload-custom", "bg", "background-image")],
    (@data-srcset, @data-lazy-srcset, @src[not(some $word in ("blank", "spacer", "pixel", "transparent", "loading", "lazy", "1x1")
      satisfies contains(., $word) and matches("/" || ., "/" || $word || "[^/]*\.(gif|png|svg)"))], @srcset)
      ! (if (name() eq "src") then . else replace(head(tokenize(.)), ",$", "")),
    @style ! translate(substring-before(substring-after(., "url("), ")"), "'""", "")) ! local:url(.))
};
