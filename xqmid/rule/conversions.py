"""Prints the XQuery that builds a typed field's element. It calls `library/conversions.xq`."""

from xqmid.pattern import ValueType
from xqmid.xquery import literal


def element(name: str, type: ValueType, extra: str = "") -> str:
    """The expression that builds element `name` from the visible text in `$text`.

    `extra` is an expression for further attribute nodes. Any type but text will do.
    """
    function = "date-time" if type.name == "dateTime" else type.name
    call = f"local:{function}({', '.join(['$text', *_arguments(type)])})"
    return f"<{name}>{{ {f'{extra}, {call}' if extra else call} }}</{name}>"


def _arguments(type: ValueType) -> list[str]:
    spelling = type.spelling
    if type.name == "uri":
        return []
    forms = [literal(form) for form in spelling.get("forms", ["#"])]
    listed = forms[0] if len(forms) == 1 else f"({', '.join(forms)})"
    if type.name in ("date", "dateTime"):
        return [*(literal(spelling.get(key, "")) for key in ("order", "months", "words")), listed]
    whole = f"1{spelling.get('group', ',')}234"
    if type.name == "integer":
        return [literal(whole), listed]
    example = f"{whole}{spelling.get('mark', '.')}{'567' if spelling.get('mills') else '56'}"
    if type.name == "decimal":
        return [literal(example), listed]
    signs = sorted(spelling.get("signs", {"$": "USD"}).items())
    entries = ", ".join(f"{literal(sign)}: {literal(code)}" for sign, code in signs)
    return [literal(example), f"map {{ {entries} }}", listed]
