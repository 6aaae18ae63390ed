(:~ An element's content: attributes and a value, or else nil, with the page's text. :)
declare function local:typed($text as xs:string, $read as item()*) as item()+ {
  if (empty($read)) then attribute xsi:nil { "true" } else $read[position() lt last()],
  attribute text { $text }, $read[last()]
};

(:~ Attributes and a value, from digits, a unit or scaling word, and a currency's sign. A quantity that
    must be whole is rounded. :)
declare function local:number($part as xs:string*, $spelling as map(*)) as item()* {
  for $number in translate($part[1], $spelling?marks[1], $spelling?marks[2])[$part[3]][string-length() le 19][. castable as xs:decimal]
  let $factor := $spelling?factors?($part[2]), $currency := $spelling?signs?($part[3]), $unit := $spelling?unit
  let $exact := if ($factor ne 1) then string(round(xs:decimal($number) * $factor, 6)) else $number
  let $value := if ($unit and $spelling?whole) then string(round(xs:decimal($exact))) else $exact
  where (exists($currency) or empty($spelling?signs)) and ($factor or not($unit)) and ($value castable as xs:integer or not($spelling?whole))
  return ($currency[.] ! attribute currency { . }, $unit ! attribute unit { . },
    attribute approximate { "true" }[if ($unit) then $part[2] = $spelling?rounded or ($spelling?whole and number($value) ne number($exact))
      else exists($factor)], $value)
};

(:~ The same where an upper bound may follow, with its word and sign. In "90-110k" and "5-10 kg" the last word
    goes for both numbers; in "500-2k" it does not. :)
declare function local:range($part as xs:string*, $spelling as map(*)) as item()* {
  if (not($part[4])) then local:number($part, $spelling) else
    let $sign := $part[3] || $part[6][ends-with($part[3], "#")]
    let $high := local:number(($part[4], $part[5], $sign), $spelling), $max := $high[last()]
    let $words := ($part[5][not($part[2])], $part[2])
    for $word in head($words[number(local:number(($part[1], ., $sign), $spelling)[last()]) le number($max)])
    let $read := local:number(($part[1], $word, $sign), $spelling)
    return ($read[position() lt last()], attribute max { $max }, $high[. instance of attribute(approximate)][not($word)], $read[last()])
};

(:~ The same where a number of a larger unit may come first, as in "2h 8m". :)
declare function local:sum($part as xs:string*, $spelling as map(*)) as item()* {
  let $read := local:range($part, $spelling)
  for $major in if ($part[7]) then local:number(($part[7], $part[8], $part[3]), $spelling)[last()] else 0
  return ($read[position() lt last()], $read[last()] ! string(xs:decimal(.) + xs:decimal($major)))
};

(:~ A day in XML's spelling, if there is such a day. :)
declare function local:day($year as item()?, $month as item()?, $day as item()?) as xs:string? {
  string-join(($year, ($month, $day) ! substring("0" || ., string-length(string(.)))), "-")
    [. castable as xs:date and . ge "1500" and . lt "2200"]
};

(:~ The same for a day of Iran's solar calendar, in which 8 of 33 years have a leap day. :)
declare function local:persian-day($year as item()?, $month as item()?, $day as item()?) as xs:string? {
  if (number($year) ge 1500) then local:day($year, $month, $day) else
    let $start := function($year) { 365 * ($year - 1400) + (8 * $year + 21) idiv 33 - 340 }
    let $year := number($year), $month := number($month), $day := number($day)
    where $year ge 1300 and $year lt 1430 and $month = (1 to 12) and $day = (1 to (if ($month le 6) then 31 else 30))
    let $days := $start($year) + 30 * ($month - 1) + min(($month - 1, 6)) + $day - 1
    where $days lt $start($year + 1)
    return string(xs:date("2021-03-21") + $days * xs:dayTimeDuration("P1D"))
};

(:~ An element's content for one date or two, each as it was read. The second, the end of a period, is @max. :)
declare function local:period($text as xs:string, $dates as array(*)*) as item()+ {
  let $values := $dates ! ?*[last()][. instance of xs:string]
  return local:typed($text, if (count($values) ne count($dates) or $values[3] or $values[1] gt $values[2]) then ()
    else (head($dates?*[. instance of attribute(approximate)]), $values[2] ! attribute max { . }, $values[1]))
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

(:~ A day with its hour, minute, second, half of the day and zone. Without an hour it is approximate.
    A half such as "1p" is that of the end, as in "11 - 1 pm". :)
declare function local:moment($day as xs:string, $time as xs:string*) as item()* {
  if (not($time[1])) then (attribute approximate { "true" }, substring($day || "T00:00:00", 1, 19))
  else
    let $hour := number($time[1]), $half := translate($time[4], "0123456789", "")
    let $half := if ($hour mod 12 gt number(translate($time[4], "ap", "")) mod 12) then translate($half, "ap", "pa") else $half
    let $hour := if ($half = ("p", "오후", "午後", "下午")) then $hour[. lt 24] mod 12 + 12
      else if ($half) then $hour[. le 12] mod 12 else $hour[. lt 24]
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
