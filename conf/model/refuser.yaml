refuser:
  label: refuser (scripted)
  scripted: refuser
  only_when_named: true
