"""How much a target may bring. Each limit is well above what real projects need."""

MB = 1_000_000

FILE_BYTES = 16 * MB  # a larger file is skipped; past any other limit, the target is refused
TEXT_BYTES = 1_000 * MB
ENTRIES = 200_000  # files and folders, outside those that are pruned
LISTED_ENTRIES = 1_000_000  # in a zip or a commit, pruned or not
DEPTH = 100

UNPACKED_BYTES = 8_000 * MB
PACKING_RATIO = 200  # source code packs about 5 to 1
RATIO_COUNTS_FROM = 100 * MB

DOWNLOAD_BYTES = 4_000 * MB
DOWNLOAD_SECONDS = 600.0
GIT_SECONDS = 120.0
COMMIT_CHECK_SECONDS = 10.0  # naming a folder's commit is not worth a longer wait
