v1: pinned
