(:~ What the page's links are relative to. :)
declare variable $local:base as xs:string := string(/*/@xml:base);

(:~ A link as a browser resolves it; nothing for one that leads nowhere.
    fn:resolve-uri refuses links that browsers take, and misreads "?page=2". :)
declare function local:url($link as xs:string?) as xs:string? {
  let $link := replace(string($link), "^ +| +$|[\t\n\r]", "")
  let $link := if (contains($link, "\")) then local:with-path($link, translate(?, "\", "/")) else $link
  let $url :=
    if (not($local:base) or matches($link, "^[a-zA-Z][a-zA-Z0-9+.\-]*:")) then $link
    else if (starts-with($link, "//")) then substring-before($local:base, ":") || ":" || $link
    else if (starts-with($link, "/")) then replace($local:base, "^([^:]+:(//[^/?#]*)?).*", "$1") || $link
    else if (starts-with($link, "#")) then replace($local:base, "#.*", "") || $link
    else if (starts-with($link, "?")) then replace($local:base, "[?#].*", "") || $link
    else replace(replace($local:base, "[?#].*", ""), "^([^:]+://[^/]*)$|^(.*)/[^/]*$", "$1$2") || "/" || $link
  where not($link = ("", "#") or matches($link, "^(javascript|vbscript|data|blob|about):", "i"))
  return
    if (matches($url, "^https?://[a-z0-9.\-]+/[a-zA-Z0-9/?&amp;=._~+,;:\-]*$") and not(contains($url, "/.")))
    then $url
    else local:mended($url)
};

(:~ The URL without dot segments, and with what xs:anyURI forbids escaped; nothing if its host is unusable. :)
declare function local:mended($url as xs:string) as xs:string? {
  let $origin := replace("^" || $url, "^\^(([a-zA-Z][a-zA-Z0-9+.\-]*:)?(//[^/?#]*)?).*", "$1")
  let $rest := substring($url, string-length($origin) + 1)
  let $rest := local:with-path($rest, function($path) {
    if (not(starts-with($path, "/"))) then if ($origin) then $path else replace($path, ":", "%3A")
    else "/" || string-join(
      fold-left(tail(tokenize(replace($path, "/\.\.?$", "$0/"), "/")), (), function($kept, $step) {
        if ($step = "..") then $kept[position() < last()] else ($kept, $step[. != "."])
      }), "/")
  })
  let $rest :=
    string-join(tokenize($rest, "%") ! (
      (if (position() = 1) then "" else if (matches(., "^[0-9a-fA-F]{2}")) then "%" else "%25") || .
    )) => replace(" ", "%20") => replace("\[", "%5B") => replace("\]", "%5D")
  let $parts := tokenize($rest, "#")
  where matches($origin, "^([^/]*|[^/]*//([^@%\[\] ]*@)?([^:@%\[\] ]*|\[[0-9a-fA-F:.]+\])(:[0-9]{1,5})?)$")
  return $origin || head($parts) || "#"[exists(tail($parts))] || string-join(tail($parts), "%23")
};

(:~ The link with all before its query and fragment changed. :)
declare function local:with-path($link as xs:string, $change as function(*)) as xs:string {
  let $path := replace($link, "[?#].*", "")
  return $change($path) || substring($link, string-length($path) + 1)
};

(:~ Where the node, a link around it, or the first link in it leads. :)
declare function local:href($node as node()) as attribute()? {
  ($node/ancestor-or-self::h:a[@href][1], $node//h:a[@href][local:shown(.)])[1]
    ! local:url(@href) ! attribute href { . }
};

(:~ An image's URL. A lazy image keeps the real one aside and a placeholder in @src. :)
declare function local:image($image as element()) as xs:string? {
  (
    $image[local:shown(.)] ! (
      @data-src, @data-original, @data-lazy-src, @data-lazy, @data-original-src, @data-url, @data-echo,
      @data-lazyload, @data-ks-lazyload, @data-ks-lazyload-custom, @data-bg, @data-background-image,
      (@data-srcset, @data-lazy-srcset) ! replace(normalize-space(), ",? .*", ""),
      @src[not(matches(., "(^|/)(blank|spacer|pixel|transparent|loading|lazy|1x1)[^/]*\.(gif|png|svg)", "i"))],
      @srcset ! replace(normalize-space(), ",? .*", ""),
      @style[contains(., "url(")] ! replace(., "^.*?url\(\s*['""]?([^'"")]*).*$", "$1", "s")
    ) ! local:url(.)
  )[1]
};
