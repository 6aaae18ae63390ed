(:~ What the page's links are relative to. :)
declare variable $local:base as xs:string := string(/*/@xml:base);

(:~ The base up to the last slash of its path. :)
declare variable $local:folder as xs:string := string(local:mended(
  replace(replace($local:base, "[?#].*", ""), "^([^:]+://[^/]*)$|^(.*)/[^/]*$", "$1$2") || "/"
));

(:~ The base's scheme and host. :)
declare variable $local:origin as xs:string := replace($local:folder, "^([^:/]+:(//[^/]*)?)?.+", "$1");

(:~ A link as a browser resolves it; nothing for one that leads nowhere. Most need no mending. :)
declare function local:url($link as xs:string?) as xs:string? {
  if (
    matches($link, "[\s\\\[\]]") or contains($link, "/.") or contains(substring-after($link, "#"), "#")
    or (contains($link, "%") and matches($link, "%([^0-9a-fA-F]|.[^0-9a-fA-F]|.?$)"))
  ) then local:resolved($link)
  else if (matches($link, "^https?://[a-zA-Z0-9.\-]*/")) then $link
  else if (not($local:origin)) then local:resolved($link)
  else if (matches($link, "^/[^/]")) then $local:origin || $link
  else if (matches($link, "^//[a-zA-Z0-9.\-]*/")) then substring-before($local:origin, ":") || ":" || $link
  else if (matches($link, "^[^/.?#]") and not(contains($link, ":"))) then $local:folder || $link
  else local:resolved($link)
};

(:~ The same for any link. fn:resolve-uri refuses links that browsers take, and misreads "?page=2". :)
declare function local:resolved($link as xs:string?) as xs:string? {
  let $link := translate($link, "&#9;&#10;&#13;", "")
  let $link := if (contains($link, " ")) then replace($link, "^ +| +$", "") else $link
  let $link := if (contains($link, "\")) then local:with-path($link, translate(?, "\", "/")) else $link
  let $first := substring($link, 1, 1)
  let $scheme := lower-case(substring-before($link, ":"))
  where not($link = ("", "#") or $scheme = ("javascript", "vbscript", "data", "blob", "about"))
  return local:mended(
    if (not($local:base) or $scheme = ("https", "http")) then $link
    else if (starts-with($link, "//")) then substring-before($local:base, ":") || ":" || $link
    else if ($first eq "/") then $local:origin || $link
    else if ($first eq "#") then substring-before($local:base || "#", "#") || $link
    else if ($first eq "?") then substring-before(translate($local:base, "#", "?") || "?", "?") || $link
    else if ($scheme and matches($scheme, "^[a-z][a-z0-9+.\-]*$")) then $link
    else $local:folder || $link
  )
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
  return $origin || substring($rest, 1, string-length($rest) - string-length($fragment))
    || replace($fragment, "#", "%23")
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

(:~ Where an element leads, or the URL that an attribute or string spells. :)
declare function local:link($node as item()) as xs:string? {
  if ($node instance of element()) then local:href($node) ! string() else local:url(string($node))
};

(:~ An image's URL. A lazy image keeps the real one aside and a placeholder in @src. :)
declare function local:image($image as element()) as xs:string? {
  let $lazy := $image/@*[starts-with(name(), "data-")][name() = (
    "data-src", "data-original", "data-lazy-src", "data-lazy", "data-original-src", "data-echo",
    "data-lazyload", "data-ks-lazyload", "data-ks-lazyload-custom", "data-bg", "data-background-image"
  )]
  where local:shown($image)
  return head((
    $lazy,
    ($image/@data-srcset | $image/@data-lazy-srcset) ! local:first-source(.),
    $image/@src[not(local:is-placeholder(.))],
    $image/@srcset ! local:first-source(.),
    $image/@style[contains(., "url(")]
      ! translate(substring-before(substring-after(., "url("), ")"), "'""", "")
  ) ! local:url(.))
};

(:~ The first link of a srcset. :)
declare function local:first-source($set as xs:string) as xs:string? {
  head(tokenize($set)) ! (if (ends-with(., ",")) then substring(., 1, string-length() - 1) else .)
};

(:~ Whether an image's file is named like one that only holds a place. :)
declare function local:is-placeholder($source as xs:string) as xs:boolean {
  let $lower := lower-case($source)
  return not(ends-with($source, ".jpg"))
    and (some $type in (".gif", ".png", ".svg") satisfies contains($lower, $type))
    and (some $step in tokenize($lower, "/")
      satisfies matches($step, "^(blank|spacer|pixel|transparent|loading|lazy|1x1).*\.(gif|png|svg)"))
};
