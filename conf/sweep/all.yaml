# @package _global_
# Every model that can run here, on every domain.
name: all
every_model: true
mode: [base, code]
wandb: offline
