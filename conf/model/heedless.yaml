heedless:
  label: heedless (scripted)
  scripted: heedless
  only_when_named: true
