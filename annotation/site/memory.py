import gc


def collect_garbage_seldom() -> None:
    """Loads and reports build millions of small objects without cycles, which the default would scan over and over."""
    gc.set_threshold(200_000, 50, 100)
