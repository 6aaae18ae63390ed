(:~ The JSON that the page holds under this name, as XML in which numbers keep their digits. :)
declare function local:json($page as node(), $name as xs:string) as element()* {
  $page//*[@data-xqmid-json = $name] ! json-to-xml(.)/*
};

(:~ The entries of the lists. With none, the rule stops unless the data says that there are none. :)
declare function local:json-records($data as element()*, $lists as node()*) as element()* {
  let $facts := ($data/*, $data/self::*:map/*:map/*)[@key]
  let $errors := $facts[matches(@key, "^err(or)?s?(_?(message|msg))?$", "i")][not(. = ("", "0", "false"))]
    | $facts[@key = ("success", "ok", "status", "result")][lower-case(.) = ("false", "error", "fail", "failed")]
  (: An API that was made for XML gives a lone record in place of a list of one. :)
  return if ($lists/*) then $lists ! (if (self::*:map and 2 * count(*:map) < count(*)) then . else *)
  else if ($errors) then error(xs:QName("drift"), "drift: the site answers with an error: "
    || substring(string-join($errors[1]/..//*[text()] ! local:json-entry(.), ", "), 1, 200))
  else if (not($data)) then error(xs:QName("drift"), "drift: it does not hold the JSON that the rule reads")
  else if ($lists[not(text())] or $facts[matches(@key, "total|count|found", "i")] = "0") then ()
  else error(xs:QName("drift"), "drift: its JSON has no list where the records were")
};

(:~ A value after its key. :)
declare function local:json-entry($value as element()) as xs:string {
  $value/ancestor-or-self::*[@key][1]/@key || ": " || string-join($value//text(), " ")
};

(:~ The values whose paths of keys are not known, each after its path. :)
declare function local:json-unread($node as element(), $above as xs:string, $known as xs:string*) as map(*)* {
  for $value in $node/*
  let $path := if ($value/@key) then $above || "."[$above] || $value/@key else $above
  where $path and not($path = $known)
  return if ($value/*) then local:json-unread($value, $path, $known)
  else map { "text": $path || ": " || $value, "rest": string($value), "place": $path }[normalize-space($value)]
};

(:~ The entries of arrays. Any other value stands for itself. :)
declare function local:json-each($values as element()*) as element()* {
  $values ! (if (self::*:array) then * else .)
};

(:~ The element content of a whole number; nil for any other value. :)
declare function local:json-integer($text as xs:string) as item()* {
  if ($text castable as xs:integer) then $text else (attribute text { $text }, attribute xsi:nil { true() })
};

(:~ The element content of a number, without an exponent; nil for any other value. :)
declare function local:json-decimal($text as xs:string) as item()* {
  if ($text castable as xs:decimal) then $text else
    let $number := for $parts in analyze-string($text, "^(-?[0-9]+(\.[0-9]+)?)[eE]([+\-]?[0-9]{1,2})$")/*:match
      let $power := xs:integer($parts/*[@nr = 3]), $zeros := string-join((2 to abs($power)) ! "0")
      let $factor := if ($power > 0) then "10" || $zeros else if ($power < 0) then "0." || $zeros || "1" else "1"
      return string(xs:decimal($parts/*[@nr = 1]) * xs:decimal($factor))
    return (attribute text { $text }, if ($number) then $number else attribute xsi:nil { true() })
};

(:~ The element content of true or false; nil for any other value. :)
declare function local:json-boolean($text as xs:string) as item()* {
  if ($text = ("true", "false")) then $text else (attribute text { $text }, attribute xsi:nil { true() })
};

(:~ Seconds or milliseconds since 1970, bare or as "/Date(...)/", as a time in UTC. Other values stay. :)
declare function local:json-time($values as element()*) as xs:string* {
  for $value in $values
  let $count := replace($value, "^/Date\((-?[0-9]+)([+\-][0-9]{4})?\)/$", "$1")
  return if (not(matches($count, "^-?[0-9]{9,13}(\.[0-9]+)?$"))) then string($value)
  else string(xs:dateTime("1970-01-01T00:00:00Z") + xs:decimal($count) * xs:dayTimeDuration(
    if ($count ne $value or abs(xs:decimal($count)) > 100000000000) then "PT0.001S" else "PT1S"))
};

(:~ The text of values that are HTML. :)
declare function local:json-html($values as element()*) as xs:string* {
  for $value in $values
  let $text := replace($value, "<(script|style)[ >].*?</\1>|<!--.*?-->", "", "si")
    => replace("</?(a|b|i|u|em|strong|span|su[bp]|mark|font)(\s[^<>]*)?>", "", "i")
    => replace("</?[a-z][a-z0-9:\-]*(\s+[^<>]*=[^<>]*)?\s*/?>", " ", "i")
  return string-join(analyze-string($text, "&amp;(#[0-9]+|#x[0-9a-fA-F]+|amp|lt|gt|quot|apos|nbsp);")/* ! (
    if (self::*:non-match) then string() else if (. = "&amp;nbsp;") then " "
    else try { string(parse-xml-fragment(.)) } catch * { string() }))
};

(:~ A title as a link to the record's own address. :)
declare function local:json-link($titles as item()*, $link as element()*) as element()* {
  $titles ! <h:a>{ $link[text()][1] ! attribute href { . }, local:text(.) }</h:a>
};

(:~ The element content of a number with a currency's code after it. :)
declare function local:json-money($text as xs:string) as item()* {
  let $words := tokenize($text)
  return if ($words[1] castable as xs:decimal and count($words) < 3)
  then ($words[2] ! attribute currency { . }, attribute text { $text }, $words[1])
  else (attribute text { $text }, attribute xsi:nil { true() })
};
