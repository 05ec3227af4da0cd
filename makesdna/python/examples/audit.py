"""Audit every .blend below a folder on a Dask cluster: python audit.py FOLDER [SCHEDULER]

The workers need this package, and must see the folder under the same path. Without a scheduler's address, two worker
processes are started on this machine.
"""

import sys
from pathlib import Path

from dask.distributed import Client, LocalCluster

import makesdna


def audit(client: Client, folder: Path) -> dict[Path, list[makesdna.Finding] | Exception]:
    """The findings for each file, or why it could not be read."""
    paths = sorted(folder.resolve().rglob("*.blend"))
    # A file can change between two runs, so no result is reused.
    futures = client.map(makesdna.check, paths, pure=False)
    return {path: future.exception() or future.result() for path, future in zip(paths, futures, strict=True)}


def main(folder: str, scheduler: str | None = None) -> int:
    cluster = scheduler or LocalCluster(n_workers=2, processes=True, host="127.0.0.1", dashboard_address=None)
    with Client(cluster) as client:
        results = audit(client, Path(folder))
    if not isinstance(cluster, str):
        cluster.close()
    failed = 0
    for path, result in results.items():
        if isinstance(result, Exception):
            lines = [f"unreadable: {result}"]
        else:
            lines = [f"{finding.kind} {finding.id}: {finding.message}" for finding in result if finding.fault]
        failed += bool(lines)
        for line in lines:
            print(f"{path}: {line}")
    print(f"{failed} of {len(results)} files failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
