xquery version "3.1";
(:~ The rule for ferries. The context item is a page's XHTML, as xqmid tidy writes it.
    General functions come first; all that is particular to the site is under "Records and fields". :)
declare namespace h = "http://www.w3.org/1999/xhtml";
declare namespace map = "http://www.w3.org/2005/xpath-functions/map";

(:~ What the page's links are relative to. :)
declare variable $local:base as xs:string := string(/*/@xml:base);

(:~ The base up to the last slash of its path. :)
declare variable $local:folder as xs:string := string(local:mended(
  replace(replace($local:base, "[?#].*", ""), "^([^:]+://[^/]*)$|^(.*)/[^/]*$", "$1$2") || "/"
));

(:~ The base's scheme and host. :)
declare variable $local:origin as xs:string := replace($local:folder, "^([^:/]+:(//[^/]*)?)?.+", "$1");

(:~ What each element does to its text. :)
declare variable $local:roles as map(xs:string, xs:string) := map:merge((
  tokenize("script style template noscript svg iframe object video audio canvas select textarea
    datalist title rp rt noembed noframes") ! map:entry(., "unread"),
  tokenize("address article aside blockquote br button caption center dd details dialog div dl dt
    fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu
    nav ol p pre section summary table tbody td tfoot th thead tr ul") ! map:entry(., "block"),
  tokenize("sup span small") ! map:entry(., "small")
));

(:~ The content of a typed element: the value, or nil if there is none, and what the page showed. :)
declare function local:typed($text as xs:string, $value as xs:string?) as node()+ {
  if (exists($value))
  then (attribute text { $text }, text { $value })
  else (attribute xsi:nil { "true" }, attribute text { $text })
};

(:~ What stands in the place of "#", in ASCII digits, for each form that the text has: 12 for "12 votes". :)
declare function local:within($text as xs:string, $forms as xs:string+) as xs:string* {
  let $length := string-length($text)
  where $length le 80
  let $text := translate(
    $text,
    "０１２３４５６７８９٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹०१२३४५६७८९，．٬٫",
    "0123456789012345678901234567890123456789,.,."
  )
  for $form in $forms
  let $before := substring-before($form, "#")
  where starts-with($text, $before) and ends-with($text, substring-after($form, "#"))
  return substring($text, string-length($before) + 1, $length - string-length($form) + 1)
};

(:~ A number in XML's spelling, if it is well grouped, has no leading zero and has at most 18 digits. :)
declare function local:numeral($text as xs:string, $group as xs:string, $mark as xs:string) as xs:string? {
  let $english := translate($text, $group || $mark || ",.−–" || "’"[$group eq "'"], ",.??--,")
  let $sign := substring($english, 1, 1)[. = ("-", "+")]
  let $unsigned := substring($english, 1 + count($sign))
  let $whole := substring-before($unsigned || ".", ".")
  let $fraction := substring-after($unsigned, ".")
  let $shape := translate($whole, "123456789", "000000000")
  let $digits := translate($whole, ",", "")
  where $unsigned and not(translate($digits || $fraction, "0123456789", "")) and not(ends-with($unsigned, "."))
  where $digits eq $whole
    or ends-with("000,000,000,000,000,000", $shape) or ends-with("00,00,00,00,00,000", $shape)
  where $whole eq "0" or not(substring($whole, 1, 1) = ("0", ","))
  where string-length($digits || $fraction) le 18
  return $sign[. eq "-"] || head(($digits[.], "0")) || "."[$fraction] || $fraction
};

(:~ Reads a whole number that is grouped as the example is. :)
declare function local:integer($text as xs:string, $example as xs:string, $forms as xs:string+) as node()+ {
  let $group := substring($example, 2, 1)
  return local:typed($text, head(local:within($text, $forms) ! local:numeral(., $group, $group)))
};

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

(:~ The records, unless the only one is a short notice with some such words outside its links. :)
declare function local:unless-notice($records as node()*, $words as xs:string) as node()* {
  if ($records[2] or $records//h:img[@alt != ""] or string-length(normalize-space($records[1])) > 250)
  then $records
  else $records[not(matches(normalize-space(string-join(.//text()[not(ancestor::h:a)], " ")), $words, "i"))]
};

(:~ Those links that lead to another page: not greyed out, scripted, or back to this one. :)
declare function local:onward($links as element()*) as element()* {
  for $link in $links
  where not($link/(., ..)[@disabled or @aria-disabled = "true" or matches(@class, "disabled(\s|$)", "i")])
  where matches($link/@href, "^\s*[^#\s]") and not(matches($link/@href, "^\s*(javascript|mailto|tel):", "i"))
  where local:url($link/@href) ! replace(., "#.*", "") != replace($local:base, "#.*", "")
  return $link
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

(:~ The next page's link where sites usually put it, for a site whose pager has not been seen. :)
declare function local:usual-next($page as node()) as element()* {
  local:onward($page//(h:link | h:a)[@rel][contains-token(@rel, "next")]),
  $page//@class[contains(., "pag") or contains(., "Pag")][matches(., "pagin|pager|pagenav", "i")]
    /..[string-length(normalize-space()) < 300] ! local:pager-next(.),
  local:onward($page//h:a[contains(@href, "page")][local:says-next(.)])
};

(:~ Stops the rule where going on would put values under the wrong heads. :)
declare function local:table-changed($how as xs:string) as item()* {
  error(QName("urn:xqmid:error", "drift"), "drift: " || $how)
};

(:~ A table's own rows as they are shown: the head first and the foot last. :)
declare function local:rows($table as element()?) as element()* {
  if ($table/self::h:table)
  then ($table/h:thead, $table/(h:tbody | h:tr), $table/h:tfoot)[not(@data-xqmid-hidden)]
    ! (self::h:tr, h:tr)[not(@data-xqmid-hidden)]
  else $table ! local:with-role(., "row")
};

(:~ A row's own cells. :)
declare function local:cells($row as element()?) as element()* {
  if ($row/self::h:tr) then $row/*[self::h:td or self::h:th][not(@data-xqmid-hidden)]
  else $row ! local:with-role(., ("cell", "gridcell", "columnheader", "rowheader"))
};

(:~ The outermost parts of an ARIA grid that have one of the roles. :)
declare function local:with-role($parent as element(), $roles as xs:string+) as element()* {
  for $part in $parent/*[not(@data-xqmid-hidden or $local:roles(local-name()) = "unread")]
  return
    if ($part/@role = $roles) then $part
    else if ($part/self::h:table or $part/@role = ("table", "grid", "treegrid")) then ()
    else local:with-role($part, $roles)
};

(:~ A head's plain text: without arrows, marks of footnotes, icons, words that offer sorting or a closing
    colon. :)
declare function local:head($cell as element()) as xs:string {
  let $text := local:text($cell)
  let $lower := lower-case($text)
  (: Regular expressions are slow, so only those are tried that could match. :)
  let $marks := (
    if (matches($text, "[↑-⬍&#xFE0E;&#xFE0F;]")) then "[↑↓↕⇅⇵⬆⬇⬍⇧⇩▲△▴▵▼▽▾▿&#xFE0E;&#xFE0F;]" else (),
    if (contains($text, "[")) then "\[([0-9]+|[a-c]|note [0-9]+|edit)\]" else (),
    if (contains($text, "_")) then "arrow_(up|down)ward|arrow_drop_(up|down)|unfold_more|swap_vert" else (),
    if (contains($lower, "sort") or contains($lower, "order by")) then (
      "^(click to )?(sort|order) by:? ",
      "[ :,(]*((click|activate) to )?sort(ed)?( column)?( in)? (a|de)scending( order)?\)?",
      " \(?(click to )?sort by .*"
    ) else (),
    if (contains($text, "차순")) then "(오름|내림)차순( ?정렬)?" else (),
    if (ends-with($text, ":") or ends-with($text, "：")) then "[:：]$" else ()
  )
  return if (empty($marks)) then $text else normalize-space(replace($text, string-join($marks, "|"), "", "i"))
};

(:~ The tables that have the most of the heads in a row near the top, and at least half of them. :)
declare function local:with-heads($tables as element()*, $heads as xs:string+) as element()* {
  let $fewest := max((1, count(distinct-values($heads)) - count($heads) idiv 2))
  return local:best($tables, $heads, function($table) {
    let $rows := subsequence(local:rows($table), 1, 64)
    return
      if (some $row in $rows satisfies local:has-heads($row, $heads)) then count($heads)
      else max((0, $rows[local:cells(.)[$fewest]] ! local:hits(local:cells(.), $heads)))
  })
};

(:~ The visible tables with the highest count of heads, if that is at least half of them. :)
declare function local:best($tables as element()*, $heads as xs:string+, $count as function(*)) as element()* {
  let $counted := $tables[local:shown(.)] ! [., $count(.)]
  let $most := max($counted ! ?2)
  return $counted[?2 = $most and 2 * $most >= count($heads)] ! ?1
};

(:~ How many of the heads stand in the cells. :)
declare function local:hits($cells as element()*, $heads as xs:string+) as xs:integer {
  let $found := map:merge($cells ! map:entry(local:head(.), true()))
  return count($heads[$found(.)])
};

(:~ Whether a row has every one of the heads. Most rows are spared the count. :)
declare function local:has-heads($row as element(), $heads as xs:string+) as xs:boolean {
  let $cells := local:cells($row)
  return exists($cells[count(distinct-values($heads))]) and local:hits($cells, $heads) = count($heads)
};

(:~ The one table, or none. Choosing among several would be a guess. :)
declare function local:only($tables as element()*) as element()? {
  if ($tables[2]) then local:table-changed(count($tables) || " tables are like the one that was learnt")
  else $tables
};

(:~ Gives each row's cells as a browser places them: a cell stands in every slot that it covers. :)
declare function local:grid($table as element()?) as function(*) {
  let $rows := local:rows($table)
  let $start := map { "lines": map {}, "open": map {}, "added": 0 }
  let $least := sum($rows ! local:cells(.)[@colspan or @aria-colspan] ! (local:colspan(.) - 1))
  let $lines := fold-left($rows[local:within-limit($least)], $start, function($done, $row) {
    (: No cell reaches from one row group into the next. :)
    let $above := if ($row/.. is $done?group) then $done?open else map {}
    let $cells := local:cells($row)
    let $plain := map:size($above) = 0 and empty($cells/(@colspan, @rowspan, @aria-colspan, @aria-rowspan))
    let $slots := if ($plain) then map {} else local:place($cells, $above)
    let $line := if ($plain) then $cells else (1 to max((0, map:keys($slots)))) ! ($slots(.)?cell, <h:td/>)[1]
    let $added := $done?added + count($line) - count($cells)
    where local:within-limit($added)
    return map {
      "lines": map:put($done?lines, generate-id($row), $line),
      "open": map:merge(map:for-each($slots, function($column, $slot) {
        $slot[?rows > 1] ! map:entry($column, map:put(., "rows", ?rows - 1))
      })),
      "group": $row/..,
      "added": $added
    }
  })?lines
  return function($row as element()?) as element()* { $lines(generate-id($row)) }
};

(:~ Stops the rule before absurd spans use up memory. :)
declare function local:within-limit($added as xs:integer) as xs:boolean {
  $added <= 1000000
  or error(QName("urn:xqmid:error", "limit"),
    "limit: a table's spans add more than 1,000,000 slots to its grid")
};

(:~ A row's slots by column: those taken from above, and the row's own cells in the gaps. :)
declare function local:place($cells as element()*, $above as map(*)) as map(*) {
  fold-left($cells, map { "next": 1, "slots": $above }, function($done, $cell) {
    let $first := ($done?next to $done?next + map:size($above))[not(map:contains($above, .))][1]
    let $next := $first + local:colspan($cell)
    let $slot := map { "cell": $cell, "rows": local:rowspan($cell) }
    return map {
      "next": $next,
      "slots": fold-left($first to $next - 1, $done?slots, function($slots, $column) {
        (: Where cells overlap, the one that reaches further down has the slot. :)
        if ($above($column)?rows >= $slot?rows) then $slots else map:put($slots, $column, $slot)
      })
    }
  })?slots
};

(:~ How many columns a cell covers, clamped as in a browser. :)
declare function local:colspan($cell as element()) as xs:integer {
  let $given := ($cell/@colspan, $cell/@aria-colspan)
  return if ($given) then min((max((local:span($given), 1)), 1000)) else 1
};

(:~ How many rows a cell covers, clamped as in a browser. Zero stands for all that are left. :)
declare function local:rowspan($cell as element()) as xs:integer {
  let $given := ($cell/@rowspan, $cell/@aria-rowspan)
  return if ($given) then min((local:span($given)[. > 0], 65534)) else 1
};

(:~ The number that a span attribute starts with, or 1. :)
declare function local:span($attributes as attribute()*) as xs:integer {
  let $given := $attributes[. != ""][1]
  return
    if (exists($given) and matches($given, "^\s*\+?[0-9]"))
    then xs:integer(replace($given, "^\s*\+?0*([0-9]{1,6}).*", "$1", "s"))
    else 1
};

(:~ The rows of column heads: the one that has the most of them, and the next ones with any text. :)
declare function local:head-rows(
  $table as element()?, $heads as xs:string+, $levels as xs:integer
) as element()* {
  let $rows := subsequence(local:rows($table), 1, 64)
  let $has-text := function($row) { exists(local:cells($row)[local:text(.)]) }
  (: Of rows that tie, one of several cells beats a title. :)
  let $score := function($row) { 2 * local:hits(local:cells($row), $heads) + count(local:cells($row)[2]) }
  for $top in head((
    $rows[local:cells(.)[2]][local:has-heads(., $heads)][$has-text(.)],
    sort($rows[$has-text(.)], (), function($row) { -$score($row) })
  ))
  let $place := index-of($rows ! (. is $top), true())
  return subsequence(subsequence($rows, $place)[$has-text(.)], 1, $levels)
};

(:~ The position of each column by its heads, from the top one down. :)
declare function local:columns($head-rows as element()*, $grid as function(*)) as map(*) {
  let $lines := $head-rows ! array { $grid(.) }
  return local:positions(
    for $column in 1 to max((0, $lines ! count(?*)))
    return local:path($lines ! ?*[$column])
  )
};

(:~ Stacked heads as one text. :)
declare function local:path($cells as element()*) as xs:string {
  string-join(
    for $cell at $n in $cells
    where not($cell is $cells[$n - 1])
    return local:head($cell)[.], " "
  )
};

(:~ The position of each head. Blank and equal heads are counted, as in "Score [1/2]", so that none is
    taken for another when their number changes. :)
declare function local:positions($heads as xs:string*) as map(*) {
  map:merge(
    for $head at $position in $heads
    group by $head
    let $count := count($position)
    for $each at $n in sort($position)
    let $key := if ($head and $count = 1) then $head else $head || " [" || $n || "/" || $count || "]"
    return map:entry($key, $each)
  )
};

(:~ The rows of data: not blank, no title across the table, and no repetition of the heads. :)
declare function local:body(
  $table as element()?, $head-rows as element()*, $grid as function(*)
) as element()* {
  let $rows := local:rows($table)
  let $above := max((0, for $row at $n in subsequence($rows, 1, 64) return $n[$row is $head-rows[last()]]))
  let $heads := $head-rows ! (local:cells(.) ! local:head(.))[.][1]
  let $lowest := local:cells($head-rows[last()]) ! local:head(.)
  let $wordings := $head-rows ! local:wording(.)
  for $row in subsequence($rows, $above + 1)
  let $first := (local:cells($row) ! local:head(.))[.][1]
  where ($first or $row//h:img[@alt != ""][local:shown(.)]) and empty(local:banner($grid($row)))
  where not($first = $heads and local:wording($row) = $wordings)
  where not(local:is-titled-head($row, $lowest))
  where $row/parent::h:tbody or not(local:is-toolbar($row))
  return
    if ($head-rows and not($row/h:td or $row is $rows[last()]) and $rows[$above + 1]/h:td
      and local:is-other-head($row, $lowest))
    then local:table-changed("the table now has a second row of heads: " || local:wording($row))
    else $row
};

(:~ Whether a row is header cells with words of their own, under which the first heads no longer hold. :)
declare function local:is-other-head($row as element(), $heads as xs:string*) as xs:boolean {
  let $words := local:cells($row)[self::h:th] ! local:head(.)
  return count($words) > 1 and not($words = ("", $heads) or $words[matches(., "\d")])
};

(:~ Whether a row has the heads, with a section's title in place of the first. :)
declare function local:is-titled-head($row as element(), $heads as xs:string*) as xs:boolean {
  let $cells := local:cells($row)
  return count($cells) = count($heads)[. > 2] and $cells[last()][self::h:th or * or @role] ! local:stands-out(.)
    and deep-equal(tail($cells) ! local:head(.)[.], tail($heads)) and local:stands-out($cells[1])
};

(:~ Whether a row holds filters in the table's head, or a pager or buttons in its foot. :)
declare function local:is-toolbar($row as element()) as xs:boolean {
  exists($row[parent::h:thead or parent::h:tfoot][
    .//h:select or .//h:input[not(@type = ("checkbox", "hidden"))]
    or (parent::h:tfoot and *[number(@colspan) > 1][.//h:a or .//h:button][not(.//h:sup)])
  ]) and not(local:says-total(local:cells($row)[local:text(.)][1]))
};

(:~ All that a row says. :)
declare function local:wording($row as element()) as xs:string {
  string-join((local:cells($row) ! local:head(.))[.], "|")
};

(:~ A row's only text, if it is set across the table as a title or note is. :)
declare function local:banner($line as element()*) as element()? {
  if ($line[2] and empty($line/(@colspan, @aria-colspan))) then ()
  else
    let $cells := $line/.
    let $written := $cells[local:text(.)]
    return $written[last() = 1][
      local:colspan(.) >= max((2, count($cells))) or (count($cells) = 1 and local:stands-out(.))
    ]
};

(:~ Whether a cell is a header cell, ends in a colon, or is bold throughout. :)
declare function local:stands-out($cell as element()) as xs:boolean {
  $cell/self::h:th or ends-with($cell/@role, "header") or ends-with(local:text($cell), ":")
  or $cell//(h:b | h:strong) ! local:text(.) = local:text($cell)[.]
};

(:~ Gives each row its section's title. The table's foot belongs to no section, nor does a grand total. :)
declare function local:sections($rows as element()*, $grid as function(*)) as function(*) {
  let $totals := for $row at $n in $rows return $n[local:says-total(local:cells($row)[local:text(.)][1])]
  let $grand := $rows[$totals[last()][count($totals) = 1 or . - 1 = $totals]]
  let $titles := map:merge(
    for tumbling window $section in $rows start $first when exists(local:banner($grid($first)))
    let $title := local:banner($grid($first))
    return $section[not(parent::h:tfoot or . is $grand)] ! map:entry(generate-id(), $title)
  )
  return function($row as element()) as element()? { $titles(generate-id($row)) }
};

(:~ "total" for a row that sums others up: one in the table's foot, or one that says so. :)
declare function local:total($row as element()) as xs:string? {
  "total"[$row/parent::h:tfoot or local:says-total(local:cells($row)[local:text(.)][1])]
};

(:~ Whether a head stands for a total. "Total sales" does; "Total Recall" is a name. :)
declare function local:says-total($cell as element()?) as xs:boolean {
  some $head in $cell ! local:head(.), $lower in lower-case($head) satisfies
    if (contains($lower, "total")) then
      matches($lower, "^((grand|sub)[ \-]?)?total(s|e|es)?( ?\(.*\))?$")
      or matches($head, "^(Total \p{Ll}|TOTAL )")
      or (local:colspan($cell) > 1 and matches($lower, "^total | total$"))
    else string-length($lower) le 9
      and $lower = tokenize("sum summe gesamt insgesamt totaal итого всего 합계 총계 소계 合計 合计 总计 小計 小计")
};

(:~ The grid with a spanning "Total" in its first column alone: it is no value of the others. :)
declare function local:total-once($grid as function(*)) as function(*) {
  function($row as element()) as element()* {
    let $line := $grid($row)
    for $cell at $column in $line
    return if ($cell is $line[$column - 1] and local:says-total($cell)) then <h:td/> else $cell
  }
};

(:~ Whether a reader can see the node. Tidying marks what attributes and style sheets hide. :)
declare function local:shown($node as node()) as xs:boolean {
  not(
    $node/ancestor-or-self::*[@data-xqmid-hidden]
    or $node/ancestor-or-self::h:noscript or $node/ancestor-or-self::h:template
  )
};

(:~ The node's text as a reader sees it, on one line. :)
declare function local:text($node as item()) as xs:string {
  let $text := normalize-space(
    if (not($node instance of node())) then string($node)
    else if (not(local:shown($node))) then ""
    else if ($node/*) then string-join(local:pieces($node))
    else string($node)
  )
  return
    if (matches($text, "[&#x85;&#xA0;&#xAD;&#x1680;&#x2000;-&#x2060;&#x3000;&#xE000;-&#xF8FF;&#xFEFF;]"))
    then normalize-space(local:plain-spaces($text))
    else $text
};

(:~ Odd spaces become plain ones; marks of no width and icon glyphs go. :)
declare function local:plain-spaces($text as xs:string) as xs:string {
  translate(
    if (matches($text, "[&#xE000;-&#xF8FF;]")) then replace($text, "[&#xE000;-&#xF8FF;]", "") else $text,
    "&#x85;&#xA0;&#x1680;&#x2000;&#x2001;&#x2002;&#x2003;&#x2004;&#x2005;&#x2006;&#x2007;&#x2008;&#x2009;"
      || "&#x200A;&#x2028;&#x2029;&#x202F;&#x205F;&#x3000;&#xAD;&#x200B;&#x200E;&#x200F;&#x2060;&#xFEFF;",
    "                   "
  )
};

(:~ The visible text below a node. Blocks stand apart, and raised digits, such as cents, stay raised. :)
declare function local:pieces($parent as node()) as xs:string* {
  for $node in $parent/node()
  return
    if ($node instance of text()) then string($node)
    else if ($node/@data-xqmid-hidden) then ()
    else switch ($local:roles(local-name($node)))
      case "unread" return ()
      case "block" return (" ", local:pieces($node), " ")
      case "small" return
        if (not($node/*) and (
          if ($node/self::h:sup) then matches($node, "^\s*[0-9]+\s*$")
          else matches($node, "^[0-9]{2}$") and matches(string($node/preceding-sibling::node()[1]), "[0-9]$")
        )) then translate(normalize-space($node), "0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
        else local:pieces($node)
      default return local:pieces($node)
};

(: ==================== Records and fields ==================== :)
declare variable $heads := ("From", "To", "Time", "Seats");
declare variable $table := local:only(local:with-heads(//h:table[@id = "sailings"], $heads));
declare variable $grid := local:grid($table);
declare variable $head-rows := local:head-rows($table, $heads, 2);
declare variable $columns := local:columns($head-rows, $grid);
declare variable $line := local:total-once($grid);
declare variable $section := local:sections(local:rows($table)[. >> $head-rows[last()]], $grid);
declare variable $nothing-found := ("(^|\W|$)(no|0|zero) (\w+ )?(results?|matches|items|products|records|books|"
  || "entries|jobs|listings)(^|\W|$)|did not match|nothing (was )?found|keine "
  || "(ergebnisse|treffer|produkte)|aucun (résultat|produit)|(sin|no hay|no se "
  || "encontraron) resultados|nenhum resultado|nessun risultato|geen resultaten|"
  || "ничего не найдено|brak wyników|결과가 없|상품이 없|게시[물글]이 없|該当する.{0,12}(ありません|見つかりません)|"
  || "没有找到(相关|符合)|暂无(数据|结果)|查無|(^|\W|$)no (\w+ ){1,3}(found|available|match)|(^|\W|"
  || "$)no (data|hits)(^|\W|$)|nothing (match|to show|here)|(not|n.t) (find|match|"
  || "return) any|keine \w+ gefunden");

<ferries>{
  (local:usual-next(.)[local:shown(.)]/@href)[1] ! local:url(.) ! attribute next { . },
  for $record in local:unless-notice(local:body($table, $head-rows, $grid), $nothing-found)
  return
    <item>{
      $record ! local:total(.)[1] ! attribute role { . },
      (
        for $node in $record ! $section(.)
        let $text := local:text($node)
        where $text
        return <section>{ $text }</section>
      )[1],
      (
        for $node in $record ! $line(.)[$columns("From")]
        let $text := local:text($node)
        where $text
        return <from>{ $text }</from>
      )[1],
      (
        for $node in $record ! $line(.)[$columns("To")]
        let $text := local:text($node)
        where $text
        return <to>{ local:href($node), $text }</to>
      )[1],
      (
        for $node in $record ! $line(.)[$columns("Time Leaves")]
        let $text := local:text($node)
        where $text
        return <time-leaves>{ $text }</time-leaves>
      )[1],
      (
        for $node in $record ! $line(.)[$columns("Time Arrives")]
        let $text := local:text($node)
        where $text
        return <time-arrives>{ $text }</time-arrives>
      )[1],
      (
        for $node in $record ! $line(.)[$columns("Seats")]
        let $text := local:text($node)
        where $text
        return <seats>{ local:integer($text, "1,234", "#") }</seats>
      )[1]
    }</item>[*]
}</ferries>
