sloppy:
  label: sloppy (scripted)
  scripted: sloppy
