idle:
  label: idle (scripted)
  scripted: idle
