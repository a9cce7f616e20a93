# Every setting and its default. docs/sweeps.md explains them.
defaults:
  - _self_
  - model: [oracle, idle, sloppy]

name: default
every_model: false
domain: all
suite: core
mode: base
user: scripted
judge: null
trials: 3
limit: null
seed: 0
max_turns: 100
budget_usd: default
dry_run: false
out: runs/${name}
data: null
cluster: null
actors: null
silence_s: 60
patience_s: 600
wandb: "off"
wandb_project: ebench
wandb_transcripts: false
