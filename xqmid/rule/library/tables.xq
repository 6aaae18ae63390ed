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

(:~ A head's text without arrows, marks of footnotes, icons, words that offer sorting or a closing colon. :)
declare function local:head($cell as element()) as xs:string {
  local:text($cell) ! (if (not(matches(., "[↑-⬍&#xFE0E;&#xFE0F;\[_:：차]|[Ss]ort|SORT|rder [Bb]y"))) then . else normalize-space(replace(.,
    "[↑↓↕⇅⇵⬆⬇⬍⇧⇩▲△▴▵▼▽▾▿&#xFE0E;&#xFE0F;]|\[([0-9]+|[a-c]|note [0-9]+|edit)\]|arrow_(up|down)ward|arrow_drop_(up|down)|unfold_more|swap_vert|"
    || "^(click to )?(sort|order) by:? |[ :,(]*((click|activate) to )?sort(ed)?( column)?( in)? (a|de)scending( order)?\)?|"
    || " \(?(click to )?sort by .*|(오름|내림)차순( ?정렬)?|[:：]$", "", "i")))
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

(:~ The tables whose rows start with the most of the heads, and at least half of them. :)
declare function local:with-row-heads($tables as element()*, $heads as xs:string+) as element()* {
  local:best($tables, $heads, function($table) {
    local:hits(local:rows($table) ! local:cells(.)[local:text(.)][1], $heads)
  })
};

(:~ The tables whose widest row near the top has just so many cells. :)
declare function local:with-width($tables as element()*, $width as xs:integer) as element()* {
  $tables[local:shown(.)][max(subsequence(local:rows(.), 1, 64) ! count(local:cells(.))) = $width]
};

(:~ The visible tables with the highest count of heads, if that is at least half of them. :)
declare function local:best($tables as element()*, $heads as xs:string+, $count as function(*)) as element()* {
  let $counted := $tables[local:shown(.)] ! [., $count(.)]
  let $most := max($counted ! ?2)
  return $counted[?2 = $most and 2 * $most >= count($heads)] ! ?1
};

(:~ How many of the heads stand in the cells. :)
declare function local:hits($cells as element()*, $heads as xs:string+) as xs:integer {
  let $found := map:merge($cells[not((.//h:tr)[4])] ! map:entry(local:head(.), true()))
  return count($heads[$found(.)])
};

(:~ Whether a row has every one of the heads. Most rows are spared the count. :)
declare function local:has-heads($row as element(), $heads as xs:string+) as xs:boolean {
  let $cells := local:cells($row)
  return exists($cells[count(distinct-values($heads))]) and local:hits($cells, $heads) = count($heads)
};

(:~ The table's caption, or else the heading before it. :)
declare function local:caption($table as element()) as xs:string {
  string((
    $table/h:caption[local:shown(.)],
    $table/preceding::*[self::h:h1 or self::h:h2 or self::h:h3 or self::h:h4][local:shown(.)][1]
  )[1] ! local:text(.))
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
    for $head at $position in $heads group by $head
    for $each at $n in sort($position)
    return map:entry(if ($head and empty($position[2])) then $head else $head || " [" || $n || "/" || count($position) || "]", $each))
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

(:~ The grid with such rows cut down to their title. :)
declare function local:head-titles($grid as function(*), $head-rows as element()*) as function(*) {
  let $heads := local:cells($head-rows[last()]) ! local:head(.)
  return function($row as element()?) as element()* {
    if ($row ! local:is-titled-head(., $heads)) then $grid($row)[1] else $grid($row)
  }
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

(:~ The grid of a table that sets its sections' titles in bold in the first column, with nothing beside. :)
declare function local:bold-titles($grid as function(*)) as function(*) {
  function($row as element()?) as element()* {
    let $line := $grid($row)
    return if ($line[1][local:stands-out(.)] and not(($line except $line[1])[local:text(.)]))
      then $line[1] else $line
  }
};

(:~ The grid of a table whose sections' titles are plain cells in the first column, with nothing beside. :)
declare function local:plain-titles($grid as function(*)) as function(*) {
  function($row as element()?) as element()* {
    let $line := $grid($row)
    return if ($line[1][local:text(.)] and not(($line except $line[1])[local:text(.)]))
      then <h:th>{ $line[1]/node() }</h:th> else $line
  }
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

(:~ The row that a cell starts in. :)
declare function local:row($cell as element()) as element() {
  $cell/ancestor::*[self::h:tr or @role = "row"][1]
};

(:~ The cell of a row that stands in the same column as another cell. :)
declare function local:in-line($cell as element(), $row as element()?, $grid as function(*)) as element()? {
  let $column := (for $each at $n in $grid(local:row($cell)) return $n[$each is $cell])[1]
  return $grid($row)[$column]
};

(:~ For each column past the row heads, the first cell with text that starts in it. :)
declare function local:column-tops(
  $rows as element()*, $skip as xs:integer, $grid as function(*)
) as element()* {
  for $column in $skip + 1 to max((0, $rows ! count($grid(.))))
  return (
    for $row in $rows
    let $line := $grid($row)
    return $line[$column][not(. is $line[$column - 1])][local:text(.)]
  )[1]
};

(:~ The values of a matrix. One that spans would have several heads, so it stops the rule. :)
declare function local:values($rows as element()*, $skip as xs:integer, $grid as function(*)) as element()* {
  for $cell in $rows ! subsequence($grid(.), $skip + 1)[local:text(.)]
  return
    if (local:colspan($cell) > 1 or local:rowspan($cell) > 1)
    then local:table-changed("the matrix now has values that span rows or columns")
    else $cell
};

(:~ Gives the cell beside a label. Labels stand in the columns given, and values so many columns on. :)
declare function local:pairs(
  $rows as element()*, $columns as xs:integer+, $step as xs:integer, $grid as function(*)
) as function(*) {
  let $pairs :=
    for $row in $rows, $column in $columns
    let $line := $grid($row)
    for $label in $line[$column][not(. is $line[$column - 1] or . is $line[$column + $step])]
    return [local:head($label), $line[$column + $step]]
  let $positions := local:positions($pairs ! ?1)
  return function($label as xs:string) as element()? { $pairs[$positions($label)]?2 }
};

(:~ The rows of the table inside a cell. A span would shift their cells, so it stops the rule. :)
declare function local:inner-rows($cell as element()) as element()* {
  for $row in local:rows(($cell//h:table[local:shown(.)])[1])[local:cells(.)]
  return if (local:cells($row)[local:rowspan(.) > 1 or (last() > 1 and local:colspan(.) > 1)])
    then local:table-changed("the table now has cells that span rows or columns") else $row
};

(:~ A row's cell under one of the heads in its table's first row. :)
declare function local:under($row as element(), $head as xs:string) as element()? {
  let $heads := ($row/ancestor::h:table[1]/*/h:tr[local:shown(.)])[1]
  return local:cells($row)[local:columns($heads, local:cells#1)($head)]
};

(:~ The grid with a spanning "Total" in its first column alone: it is no value of the others. :)
declare function local:total-once($grid as function(*)) as function(*) {
  function($row as element()) as element()* {
    let $line := $grid($row)
    for $cell at $column in $line
    return if ($cell is $line[$column - 1] and local:says-total($cell)) then <h:td/> else $cell
  }
};
