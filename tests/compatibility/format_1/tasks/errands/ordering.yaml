capability: errands
task: ordering
measures: Putting errands in a workable order.
axes:
  day: [weekday, weekend]
