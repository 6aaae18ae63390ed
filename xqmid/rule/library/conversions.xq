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

(:~ Reads a number that has the example's grouping and decimal mark. :)
declare function local:decimal($text as xs:string, $example as xs:string, $forms as xs:string+) as node()+ {
  let $group := substring($example, 2, 1)
  let $mark := substring($example, 6, 1)
  return local:typed($text, head(local:within($text, $forms) ! local:numeral(., $group, $mark)))
};

(:~ The code of a currency whose sign means the same on every site. :)
declare function local:currency($sign as xs:string) as xs:string? {
  map {
    "€": "EUR", "£": "GBP", "₩": "KRW", "원": "KRW", "円": "JPY", "₹": "INR", "₽": "RUB", "₺": "TRY",
    "zł": "PLN", "US$": "USD", "CA$": "CAD", "A$": "AUD", "AU$": "AUD", "NZ$": "NZD", "HK$": "HKD", "R$": "BRL"
  }($sign),
  $sign[. = ("USD", "EUR", "GBP", "JPY", "CNY", "KRW", "INR", "CHF", "CAD", "AUD", "SEK", "NOK", "DKK", "PLN")]
};

(:~ Reads one amount, spelt as the example is, and its currency. Two raised digits are cents. :)
declare function local:money(
  $text as xs:string, $example as xs:string, $signs as map(xs:string, xs:string), $forms as xs:string+
) as node()+ {
  let $mark := substring($example, 6, 1)
  let $readings :=
    for $price in local:within($text, $forms)
    (: Set "-$5" as "$-5" and "5€99" as "5,99€", then cut out the amount, its cents and the sign around them. :)
    let $price :=
      if (not(substring($price, 1, 1) = ("+", "−", "–", "-") or substring-after($price, "€"))) then $price
      else $price
        => replace("^([+−–\-])([^0-9 +−–\-]+ ?)", "$2$1")
        => replace("([0-9])€([0-9⁰¹²³⁴-⁹]{2})$", "$1,$2€")
    let $pieces := tokenize(replace(
      $price,
      "^([^0-9+−–\-]*)([+−–\-]?[0-9]([0-9.,'’ ]*[0-9])?)([.,]? ?([⁰¹²³⁴-⁹]{2})|[.,][–—\-]-?)?([^0-9]*)$",
      "$2&#9;$5&#9;$1$6"
    ), "&#9;")
    where count($pieces) eq 3
    let $cents := $pieces[2][.] ! ($mark || translate(., "⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789"))
    let $sign := translate($pieces[3], " ", "")
    for $amount in local:numeral($pieces[1] || $cents, substring($example, 2, 1), $mark)
    (: Three decimals, where the example has two, are thousands in another spelling. :)
    where string-length(substring-after($amount, ".")) ne 3 or string-length($example) gt 8
    for $currency in head(($signs($sign), local:currency($sign)))
    return [$amount, $currency]
  let $reading := head($readings)
  return ($reading?2[.] ! attribute currency { . }, local:typed($text, $reading?1))
};

(:~ The number of a month, by the site's names (twelve lists, with bars between) or the English ones. :)
declare function local:month($word as xs:string, $months as xs:string) as xs:integer? {
  let $own := if (contains($months, $word)) then tokenize($months, "\|") else ()
  return head((index-of($own ! contains-token(., $word), true()), $local:months($word)))
};

(:~ The number of each month by its English names. :)
declare variable $local:months as map(xs:string, xs:integer) := map:merge(
  for $name at $number in
    tokenize("january february march april may june july august september october november december")
  return ($name, substring($name, 1, 3), "sept"[$number eq 9]) ! map:entry(., $number)
);

(:~
 : A day in XML's spelling. Besides year, month and day, the lower-case text may hold only weekdays and such
 : words. The order, such as "d/m/yyyy", is needed where neither a month's name nor a leading year shows it.
 :)
declare function local:day(
  $text as xs:string, $order as xs:string, $months as xs:string, $words as xs:string
) as xs:string? {
  let $idle := " mon monday tue tues tuesday wed wednesday thu thur thurs thursday fri friday sat saturday "
    || "sun sunday st nd rd th of the at t " || $words || " "
  let $kept :=
    for $token in tokenize(translate($text, ".,/-–()|·@、،", "            "))
    let $letters := translate($token, "0123456789", "")
    return if (not($letters)) then $token else (
      if ($letters eq $token) then $token else tokenize(replace($token, "[0-9]+", " $0 "))
    )[local:month(., $months) or not(contains($idle, " " || . || " "))]
  (: A weekday may be spelt like a month, as "mar" is in Spanish. :)
  let $parts := if (count($kept) eq 4 and contains($idle, " " || $kept[1] || " ")) then tail($kept) else $kept
  where count($parts) eq 3
  (: M stands for a name, Y for four digits and n for one or two. :)
  let $kinds := string-join(
    for $part in $parts
    return if (translate($part, "0123456789", "")) then "M" else substring("nn?Y", string-length($part), 1)
  )
  let $roles := head((
    map { "Ynn": "ymd", "YMn": "ymd", "nMY": "dmy", "MnY": "mdy" }($kinds),
    let $fields := tokenize(translate($order, "./-", "   "))
    let $between := substring(translate($order, "ymd", ""), 1, 1)
    where $kinds eq string-join($fields ! (if (. eq "yyyy") then "Y" else if (. eq "mmm") then "M" else "n"))
    where $between eq " " or contains(translate($text, " ", ""), string-join($parts, $between))
    return string-join($fields ! substring(., 1, 1))
  ))
  where $roles
  let $year := $parts[string-length(substring-before($roles, "y")) + 1]
  let $month := $parts[string-length(substring-before($roles, "m")) + 1]
  let $day := $parts[string-length(substring-before($roles, "d")) + 1]
  (: Other years are of another calendar, or of an unknown century. :)
  where if (contains($kinds, "Y")) then $year ge "1500" and $year lt "2200" else $year lt "40"
  let $month := if (contains($kinds, "M")) then string(local:month($month, $months)) else $month
  let $date := string-join((
    "20"[string-length($year) eq 2] || $year, ($month, $day) ! substring("0" || ., string-length(.))
  ), "-")
  return $date[. castable as xs:date]
};

(:~ The offset of a zone, given as one or by a name that means the same everywhere. :)
declare function local:zone($zone as xs:string) as xs:string? {
  let $digits := translate($zone, "utcgm+-:", "")
  return
    if (contains($zone, "+") or contains($zone, "-")) then
      let $digits := "0"[string-length($digits) = (1, 3)] || $digits || "00"[string-length($digits) le 2]
      return translate($zone, "utcgm0123456789:", "")
        || substring($digits, 1, 2) || ":" || substring($digits, 3)
    else map {
      "z": "Z", "utc": "Z", "gmt": "Z", "est": "-05:00", "edt": "-04:00", "mst": "-07:00", "mdt": "-06:00",
      "pst": "-08:00", "pdt": "-07:00", "cdt": "-05:00", "cet": "+01:00", "cest": "+02:00", "jst": "+09:00",
      "kst": "+09:00"
    }($zone)
};

(:~ Sets a time such as "14h30", "14시 30분", "14.30 uhr", "2 pm" or "오후 2:30" as "14:30" or "2:30pm". :)
declare function local:colon-time($text as xs:string) as xs:string {
  let $shape := translate($text, "123456789.", "000000000")
  let $marks := ("0h", "0시", "0時", "0时", "uhr", "0am", "0 am", "0pm", "0 pm")[not(contains($text, ":"))]
  return
    if (every $mark in ("오", "午", $marks) satisfies not(contains($shape, $mark))) then $text
    else $text
      => replace("([0-9])(h|시 ?|[時时])([0-9]{2})[분分]?", "$1:$3")
      => replace(" ([0-9]{1,2})\.([0-9]{2}) ?(uhr|[ap]m)", " $1:$2 $3")
      => replace(" ([0-9]{1,2}) ?([ap]\.?m)", " $1:00$2")
      => replace("(오전|午前|上午) ?([0-9:]+)", " $2am")
      => replace("(오후|午後|下午) ?([0-9:]+)", " $2pm")
};

(:~ Cuts the time of day out of a text. Gives the rest in lower case, then the time in XML's spelling, if
    sound. :)
declare function local:clock($moment as xs:string) as xs:string+ {
  let $text := local:colon-time(lower-case($moment))
  let $front := substring-before($text, ":")
  let $back := substring-after($text, ":")
  let $width := count(("0", "00", "000")[ends-with(translate($front, "123456789", "000000000"), .)])
  (: Minutes and seconds, am or pm, the zone, the rest. :)
  let $pieces :=
    if (not($width = (1, 2))) then ()
    else if (translate($back, "123456789", "000000000") = ("00", "00:00")) then ($back, "", "", "")
    else tokenize(replace(
      $back,
      "^([0-9]{2}(:[0-9]{2}[.0-9]{0,10}|))( ?[ap]\.?m\.?|)"
        || "( ?(utc|gmt|)[+\-][0-9:]+| ?(z|utc|gmt|[ecmp][sd]t|ces?t|[jkbi]st|[ecmp]t)|)([ ,)]|$)",
      "$1&#9;$3&#9;$4&#9;"
    ), "&#9;")
  return
    if (count($pieces) ne 4) then $text
    else
      let $before := substring($front, 1, string-length($front) - $width)
      let $hour := xs:integer(substring($front, string-length($before) + 1)[. castable as xs:integer])
      let $half := translate($pieces[2], " .m", "")
      let $zone := normalize-space($pieces[3])
      let $hours := if ($half eq "p") then $hour mod 12 + 12 else if ($half) then $hour mod 12 else $hour
      let $seconds := contains($pieces[1], ":")
      let $time := "0"[$hours lt 10] || $hours || ":" || $pieces[1] || ":00"[not($seconds)]
        || $zone[.] ! local:zone(.)
      (: "10:00-12:00" is a span of time, not a time with its zone. :)
      let $span := starts-with($zone, "-")
        and not($seconds or ends-with($before, "t") or matches($zone, "[0-9]{3}"))
      return (
        $before || " " || $pieces[4],
        $time[$hour lt 24 and ($hour le 12 or $half ne "a") and not($span)][. castable as xs:time]
      )
};

(:~ Reads a date. A time beside it stays in the text. :)
declare function local:date(
  $text as xs:string, $order as xs:string, $months as xs:string, $words as xs:string, $forms as xs:string+
) as node()+ {
  local:typed($text, head(
    local:within($text, $forms) ! local:day(head(local:clock(.)), $order, $months, $words)
  ))
};

(:~ Reads a date with its time of day, and its zone if that is given. :)
declare function local:date-time(
  $text as xs:string, $order as xs:string, $months as xs:string, $words as xs:string, $forms as xs:string+
) as node()+ {
  local:typed($text, head(
    for $moment in local:within($text, $forms)
    let $pieces := local:clock($moment)
    where count($pieces) eq 2
    return local:day($pieces[1], $order, $months, $words) ! (. || "T" || $pieces[2])
  ))
};

(:~ Reads a web address that is written out. :)
declare function local:uri($text as xs:string) as node()+ {
  local:typed($text, $text[
    matches(., "^(https?|ftp)://[^\s/?#@:%\[\]]+(:[0-9]{1,5})?([/?][^\s#\[\]]*)?(#[^\s#\[\]]*)?$")
    and not(contains(replace(., "%[0-9A-Fa-f]{2}", ""), "%"))
  ])
};
