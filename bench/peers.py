"""The peers that exist only in Python. Reads a CSV file whose class is `outcome`, prints numbers.

peers.py subgroups FILE   the seconds that pysubgroup takes for its top ten
peers.py figs FILE        the seconds that FIGS takes on the rows where `training` holds, and then
                          its probability of the class for each other row
"""

import sys
import time

import pandas


def subgroups(data: pandas.DataFrame) -> list[float]:
    import pysubgroup

    start = time.perf_counter()
    selectors = pysubgroup.create_selectors(
        data, nbins=10, intervals_only=False, ignore=["outcome"]
    )
    task = pysubgroup.SubgroupDiscoveryTask(
        data,
        pysubgroup.BinaryTarget("outcome", True),
        selectors,
        pysubgroup.WRAccQF(),
        result_set_size=10,
        depth=3,
    )
    pysubgroup.BeamSearch().execute(task)
    return [time.perf_counter() - start]


def figs(data: pandas.DataFrame) -> list[float]:
    from imodels import FIGSClassifier

    is_training = data.pop("training").to_numpy()
    classes = data.pop("outcome").to_numpy().astype(int)
    columns = pandas.get_dummies(data).to_numpy(dtype=float)
    start = time.perf_counter()
    model = FIGSClassifier(max_rules=20).fit(columns[is_training], classes[is_training])
    return [time.perf_counter() - start, *model.predict_proba(columns[~is_training])[:, 1]]


peer = {"subgroups": subgroups, "figs": figs}[sys.argv[1]]
print(*peer(pandas.read_csv(sys.argv[2])), sep="\n")
