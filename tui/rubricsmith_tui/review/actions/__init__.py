"""What each command does, whichever key or click asked for it. Each runs in a turn of its own."""
