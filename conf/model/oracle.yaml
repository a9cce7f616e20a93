oracle:
  label: oracle (scripted)
  scripted: oracle
