(:~ The records, unless the only one is a short notice with some such words outside its links. :)
declare function local:unless-notice($records as node()*, $words as xs:string) as node()* {
  if ($records[2] or $records//h:img[@alt != ""] or string-length(normalize-space($records[1])) > 250)
  then $records
  else $records[not(matches(normalize-space(string-join(.//text()[not(ancestor::h:a)], " ")), $words, "i"))]
};
