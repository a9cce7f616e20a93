# @package _global_
# The E-Bench paper's models and protocol, on our own worlds and tasks.
defaults:
  - override /model:
      - kimi-k3
      - gpt-5_5
      - opus-4_8
      - grok-4_5
      - glm-5_2
      - qwen-3_7-max
      - hy3
      - seed-2_1-pro
      - gemini-3_5-flash
      - minimax-m3
      - deepseek-v4-pro

name: paper
suite: core
mode: [base, code]
trials: 3
