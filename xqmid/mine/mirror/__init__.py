"""The Python twins of the functions in `rule/library/`, by which miners know what a rule will read.

`tests/mine/test_mirror.py` checks that the two agree. The twin of `local:text` is `page.visible_text`.
"""
