(:~ The visible tables that have the most of the heads in one row, and at least half of them. :)
declare function local:headed($tables as element()*, $heads as xs:string+) as element()* {
  let $hits := $tables ! local:hits(local:head-row(.[local:shown(.)], $heads)/*, $heads)
  return index-of($hits, max((max($hits), (count($heads) + 1) idiv 2))) ! subsequence($tables, ., 1)
};

(:~ The row near the top of the table that has the most of the heads. :)
declare function local:head-row($table as element()?, $heads as xs:string+) as element()? {
  let $rows := subsequence($table/*/h:tr[not(@data-xqmid-hidden)], 1, 64)[*[2]][count(*) ge count($heads) idiv 2]
  let $full := $rows[local:hits(*, $heads) eq count($heads)][1]
  return if ($full) then $full else sort($rows, (), function($row) { -local:hits($row/*, $heads) })[1]
};

(:~ A row's cell in each column. One that spans rows would shift those below, so it stops the rule. :)
declare function local:slots($row as element()?) as element()* {
  for $cell in $row/(h:td | h:th)[not(@data-xqmid-hidden)]
  return if ($cell/@rowspan[number() gt 1 or . eq "0"]) then local:table-changed("the table now has cells that span rows")
    else ($cell, $cell/@colspan[number() gt 1] ! (2 to xs:integer(min((number(), 1000)))) ! $cell)
};

(:~ Gives a row's cell under a head. :)
declare function local:cells-by-head($head-row as element()?) as function(*) {
  let $columns := local:positions(local:slots($head-row) ! local:head(.))
  let $lines := map:merge($head-row/../../*/h:tr[not(@data-xqmid-hidden)] ! map:entry(generate-id(), local:slots(.)))
  return function($row as element(), $head as xs:string) { $columns($head) ! subsequence($lines(generate-id($row)), ., 1) }
};

(:~ The rows under the heads, less repetitions of those and lines set across the table. :)
declare function local:rows-under($head-row as element()?) as element()* {
  let $wording := normalize-space($head-row), $heads := $head-row/* ! local:head(.)[.]
  for $row in $head-row/../.. ! (h:tbody, h:tfoot)[not(@data-xqmid-hidden)] ! h:tr[not(@data-xqmid-hidden)][. >> $head-row]
  let $written := $row/*[normalize-space()]
  where normalize-space($row) ne $wording and ($written[2] or not($written[number(@colspan) ge max((2, count($row/*)))] or $row[not(*[2])]/h:th))
  return if ($row/h:td or not($written[2])) then $row else if ($written ! local:head(.) = $heads) then ()
    else if (matches($row, "\d") or not($row/following-sibling::*)) then $row
    else local:table-changed("the table now has a second row of heads: " || string-join($written ! local:text(.), "|"))
};

(:~ Whether a row sums others up. Amid other rows, only a bare "Total" beside figures does. :)
declare function local:sums-up($row as element()) as xs:boolean {
  let $cells := $row/*[normalize-space()]
  return $row/parent::h:tfoot or ($cells[1][local:says-total(.)][not(.//h:a[not(parent::h:sup)])] and (
    not($row/following-sibling::*[1][*[normalize-space()][2]][not(contains(lower-case(.), "total"))])
    or (local:is-total($cells[1]) and not(tail($cells)[matches(., "^\D*\p{L}{2}\D*$")]))))
};

(:~ Whether a head stands for a total. "Total sales" does; "Total Recall" is a name. :)
declare function local:says-total($cell as element()?) as xs:boolean {
  exists($cell[local:is-total(.) or matches(local:text(.), "^(Total \p{Ll}|TOTAL )")])
};

(:~ Whether a head is no more than a word for a total. :)
declare function local:is-total($cell as element()) as xs:boolean {
  matches(local:text($cell), "^(((grand|sub)[ \-]?)?total(s|e|es)?|sum|summe|gesamt|insgesamt|totaal|итого|всего|[합총소] ?계|[合总小][計计])( ?[(\[].*[)\]])?[:：]?$", "i")
  or (number($cell/@colspan) gt 1 and matches(local:text($cell), "^total | total:?$", "i"))
};
