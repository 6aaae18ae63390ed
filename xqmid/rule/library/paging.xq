(:~ The links that lead to another page. Not those that are greyed out, scripted, or back to this one. :)
declare function local:onward($links as element()*) as element()* {
  $links[not((., ..)[@disabled or @aria-disabled = "true" or matches(@class, "disabled(\s|$)", "i")])]
    [matches(@href, "^\s*[^#\s]") and not(matches(@href, "^\s*(javascript|mailto|tel):", "i"))]
    [local:url(@href) ! replace(., "#.*", "") != replace($local:base, "#.*", "")]
};

(:~ A pager's link to the number after the current one; where the numbers end, its link that says "next". :)
declare function local:pager-next($pager as element()) as element()? {
  let $numbers := $pager//text()[matches(., "^[^0-9]*[0-9]{1,5}[^0-9]*$")]
  let $value := function($text) { xs:integer(replace($text, "[^0-9]", "")) }
  return head((
    for-each-pair($numbers, tail($numbers), function($this, $next) {
      if ($value($next) = $value($this) + 1 and local:standing($this) > local:standing($next)
        and matches($next, "^\P{L}*$|pag|seite|[页頁]|페이지", "i"))
      then local:onward($next/ancestor::h:a[1])
      else ()
    }),
    local:onward($pager//h:a[local:says-next(.)])
  ))
};

(:~ How much a page number stands out. The current one is no link, or else is marked or bold. :)
declare function local:standing($number as text()) as xs:integer {
  let $link := local:onward($number/ancestor::h:a[1])
  let $marked := ($number/.., $link, $link/..)[@aria-current != "false" or matches(@class,
    "(current|(^|[^n])active|selected)[a-z_\-]*(\s|$)|(^|[\s_\-])(on|curr?|sel|now)(\s|$)", "i")]
  return if ($link) then 2 * count($marked[1]) + count($number/(parent::h:b, parent::h:strong)) else 4
};

(:~ Whether the link's words, arrow or class mean "next". :)
declare function local:says-next($link as element()) as xs:boolean {
  some $label in ($link, $link/(@title, @aria-label, .//h:img/@alt), tokenize($link/@class))
  satisfies matches(normalize-space(translate($label, "&#xA0;", " ")),
    "^(next( page)?|older( posts)?|다음|下一[页頁]|次へ|weiter|suivante?|siguiente|próxima|далее|[›>→])[ ›>→»]*$", "i")
};

(:~ The next page's link where sites usually put it. It is for a site whose pager has not been seen. :)
declare function local:usual-next($page as node()) as element()* {
  let $pagers := $page//@class[contains(., "pag") or contains(., "Pag")][matches(lower-case(.), "pag(in|er|enav)")]
    /..[string-length(normalize-space()) < 300]
  let $current := $pagers//text()[translate(., "[]|", "") castable as xs:integer][not(local:onward(ancestor::h:a[1]))
    or (.., ../..)[@aria-current != "false" or matches(@class, "current|(^|[^n])active|selected|(^|\s)on(\s|$)", "i")]]
  return local:onward(($page//@rel[contains-token(., "next")]/(parent::h:link, parent::h:a),
    $pagers//h:a[number(translate(., "[]", "")) = $current ! (number(translate(., "[]|", "")) + 1)],
    ($pagers//h:a, $page//h:a[contains(@href, "page")])[local:says-next(.)]))
};
