"""What a command must know when `accelerate launch` runs one copy of it on each GPU."""

import os


def is_main_process() -> bool:
    """Every copy learns the same weights, and one writes them."""
    return "LOCAL_RANK" not in os.environ or os.environ.get("RANK", "0") == "0"
