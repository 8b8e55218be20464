"""Groups inputs by a hash of their paths, so that an input's place in the tree does not depend on the others."""

_BITS = 32

def key_of(path):
    """Spreads Starlark's string hash, whose high bits are alike for names that are alike."""
    key = hash(path) % (1 << _BITS)
    for _ in range(2):
        key = (key ^ (key >> 16)) * 0x45D9F3B % (1 << _BITS)
    return key

def group(items, fan_in):
    """Halves the range of keys until no part has more than `fan_in` items.

    A new item changes its own group, which at worst splits.

    Args:
      items: structs with a `key`.
      fan_in: at least 2.

    Returns:
      For each group a struct with a stable `name`, the least `key` of its range, and its `items`.
    """
    groups = []
    pending = [(0, items)]
    for depth in range(_BITS + 1):
        halves = []
        for start, members in pending:
            if len(members) > fan_in and depth < _BITS:
                middle = start + (1 << (_BITS - 1 - depth))
                halves.append((start, [item for item in members if item.key < middle]))
                halves.append((middle, [item for item in members if item.key >= middle]))
            elif members:
                groups.append(struct(name = "%d-%x" % (depth, start), key = start, items = members))
        pending = halves
    return groups
