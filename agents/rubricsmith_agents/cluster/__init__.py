"""Works on a run's candidates in Ray actors. Only `connection` may be imported without the `ray` extra."""
