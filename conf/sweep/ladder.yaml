# @package _global_
# The three rungs of write access, for `ebench gate`: read, propose and write.
name: ladder
every_model: true
suite: [questions, core, messy]
mode: [base, propose]
