"""Fits what rests on the region, field and role models: the choice of declared fields, and the doubts.

python -m training.second_stage

Run it after `training.fields`, which leaves the models of each fold for it.
"""

import gc

from training import declared, trust
from training.held_out import read_held_out


def main() -> None:
    gc.set_threshold(200_000)
    offered, judged = [], []
    for page in read_held_out():
        offered.append(declared.offer(page))
        judged += [trust.judge(page)] if page.reading.region else []
    trust.fit_and_report(judged)
    declared.fit_and_report(offered)


if __name__ == "__main__":
    main()
