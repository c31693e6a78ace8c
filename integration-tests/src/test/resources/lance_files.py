"""Python's side of the tests of data files. The first argument names a function, and the others go to it."""

import datetime
import sys

import lance


def clean_up(path):
    lance.dataset(path).cleanup_old_versions(datetime.timedelta(0), delete_unverified=True)
    print(lance.dataset(path).to_table().num_rows)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
