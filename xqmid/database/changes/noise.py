"""What differs between two reads of a record although nothing has happened to it."""

import re
from datetime import UTC, date, datetime, time, timedelta

_TRACKING = re.compile(
    r"(?<=[?&#])(?:(?:utm|mc|pk|mtm|pf_rd|pd_rd|_hs|_ga|_trk|trk)[a-z_]*|\w*cl[ik]+d|[gw]braid|igshid|srsltid|spm|"
    r"ref(?:_|_?src|errer|id)?|qid|tracking_?id|\w*sess(?:ion)?_?id)=[^&#]*&?"
    r"|;jsessionid=[^?#]*|/ref=[^/?#]*",
    re.IGNORECASE,
)
#: Times that count from now, where a rule left them as text.
_SPAN = r"(?:\d+ ?|(?:an?|one|a few|eine[mr]|une?|una|uma?) )[^\W\d]+\.?"
_AGO = re.compile(
    rf"\b(?:(?:about |over )?(?:{_SPAN},? ){{1,3}}(?:ago|назад|fa|geleden|temu|önce|sedan|siden)\b"
    rf"|(?:vor|il y a|hace|há) {_SPAN}|just now)"
    r"|\d+ ?(?:(?:초|분|시간|일|주|개월|달|년) ?전\b|(?:秒|分钟?|小时|時間|天|日|周|週間|[个ヶか]月|年)前)"
    r"|^(?:today|yesterday|heute|gestern|aujourd.hui|hier|hoy|ayer|방금 전|오늘|어제|刚刚|今天|昨天|昨日)$",
    re.IGNORECASE,
)
_SOME_TIME_AGO = "\0"


def remove_noise(value: object) -> object:
    """A value less tracking parameters, relative times and the order of repeated values. It can be hashed."""
    if isinstance(value, str):
        if value.startswith(("http://", "https://", "file://")):
            return _TRACKING.sub("", value).rstrip("?&#")
        return _AGO.sub(_SOME_TIME_AGO, value)
    if isinstance(value, list):
        return frozenset(map(remove_noise, value))
    if isinstance(value, dict):
        rough = {key.removesuffix("_approximate") for key in value if key.endswith("_approximate")}
        ignored = {key for key in rough if isinstance(value.get(key), date)}
        ignored |= {"text"} if ignored else set()
        return frozenset(
            (key, remove_noise(each))
            for key, each in value.items()
            if key not in ignored and not key.endswith(("_text", "_approximate", "_source", "_links"))
        )
    return value


def is_same(old: object, new: object) -> bool:
    """Whether two values say the same. A text such as "6 days ago" may become any date."""
    before, after = remove_noise(old), remove_noise(new)
    return before == after or (before == _SOME_TIME_AGO and bool(re.search("[0-9]", str(new))))


def is_relative(value: object, approximate: object) -> bool:
    """Whether a date was counted back from the fetch. A day that lacks its time is approximate too."""
    if isinstance(value, list):
        return isinstance(approximate, list) and any(map(is_relative, value, approximate))
    return (
        bool(approximate)
        and isinstance(value, date)
        and not (isinstance(value, datetime) and value.time() == time())
    )


def is_since(value: object, last_read: datetime, *, is_exact: bool) -> bool:
    """Whether a date surely lies after the last read. "1 hour ago" may be almost two."""
    if not isinstance(value, date):
        return False
    moment = value if isinstance(value, datetime) else datetime.combine(value, time())
    if not 1970 < moment.year < 9999:
        return False
    moment = moment.astimezone()  # A rule counts back from this machine's clock.
    # The site's clock may be in any zone.
    slack = timedelta(hours=14) if is_exact else max(datetime.now(UTC) - moment, timedelta(minutes=1))
    return moment - slack > last_read
