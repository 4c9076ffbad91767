"""One widget for each region of the screen. They show what they are given and do no I/O."""
