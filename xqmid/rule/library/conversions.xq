(:~ An element's content: attributes and a value, or else nil, with the page's text. :)
declare function local:typed($text as xs:string, $read as item()*) as item()+ {
  if (empty($read)) then attribute xsi:nil { "true" } else $read[position() lt last()],
  attribute text { $text }, $read[last()]
};

(:~ A number times a factor, if there is one. Without one it keeps its digits. :)
declare function local:times($number as xs:string, $factor as xs:decimal?) as xs:string? {
  $number[string-length() le 19 and . castable as xs:decimal]
    ! (if ($factor ne 1) then string(round(xs:decimal(.) * $factor, 6)) else .)
};

(:~ A day in XML's spelling, if there is such a day. :)
declare function local:day($year as item()?, $month as item()?, $day as item()?) as xs:string? {
  string-join(($year, ($month, $day) ! substring("0" || ., string-length(string(.)))), "-")
    [. castable as xs:date and . ge "1500" and . lt "2200"]
};

(:~ The fetcher's clock at the time of the fetch, if that is known. :)
declare variable $local:fetched as xs:dateTime? :=
  (/*/@data-xqmid-fetched ! substring(., 1, 19))[. castable as xs:dateTime] ! xs:dateTime(.);

(:~ The latest such day that lies at most so many days after the fetch. :)
declare function local:day-near($month as item()?, $day as item()?, $ahead as xs:integer) as xs:string? {
  for $last in $local:fetched ! (xs:date(.) + $ahead * xs:dayTimeDuration("P1D"))
  return head((0, 1) ! local:day(year-from-date($last) - ., $month, $day)[xs:date(.) le $last])
};

(:~ The moment so many spans of time before the fetch. A count in words is one. :)
declare function local:ago($count as xs:string?, $span as xs:string?) as xs:string? {
  for $length in $span ! (if (. = ("P1M", "P1Y")) then xs:yearMonthDuration(.) else xs:dayTimeDuration(.))
  return ($local:fetched - head(($count[. castable as xs:integer] ! xs:integer(.), 1)) * $length) ! string()
};

(:~ A day with its hour, minute, second, half of the day and zone. Without an hour it is approximate. :)
declare function local:moment($day as xs:string, $time as xs:string*) as item()* {
  if (not($time[1])) then (attribute approximate { "true" }, substring($day || "T00:00:00", 1, 19))
  else
    let $hour := number($time[1])
    let $hour := if ($time[4] = ("p", "오후", "午後", "下午")) then $hour[. lt 24] mod 12 + 12
      else if ($time[4]) then $hour[. le 12] mod 12 else $hour[. lt 24]
    return concat(substring($day, 1, 10), "T", "0"[$hour lt 10], $hour, ":", head(($time[2][.], "00")),
      head(($time[3][.], ":00")), $time[5])[. castable as xs:dateTime]
};

(:~ The offset of a zone, given as one or by a name that means the same everywhere. :)
declare function local:zone($zone as xs:string?) as xs:string? {
  if (not(contains($zone, "+") or contains($zone, "-"))) then map {
    "z": "Z", "utc": "Z", "gmt": "Z", "est": "-05:00", "edt": "-04:00", "mst": "-07:00", "mdt": "-06:00",
    "pst": "-08:00", "pdt": "-07:00", "cdt": "-05:00", "cet": "+01:00", "cest": "+02:00", "jst": "+09:00",
    "kst": "+09:00"
  }?($zone)
  else
    let $digits := translate($zone, "utcgm+-:", "")
    let $digits := "0"[string-length($digits) = (1, 3)] || $digits || "00"[string-length($digits) le 2]
    return translate($zone, "utcgm0123456789:", "") || substring($digits, 1, 2) || ":" || substring($digits, 3)
};

(:~ Reads a web address that is written out. :)
declare function local:uri($text as xs:string) as item()+ {
  local:typed($text, $text[
    matches(., "^(https?|ftp)://[^\s/?#@:%\[\]]+(:[0-9]{1,5})?([/?][^\s#\[\]]*)?(#[^\s#\[\]]*)?$")
    and not(contains(replace(., "%[0-9A-Fa-f]{2}", ""), "%"))
  ])
};
