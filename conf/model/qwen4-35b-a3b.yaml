qwen4-35b-a3b:
  label: Qwen4-35B-A3B
  concurrency: 64
  vllm:
    weights: Qwen/Qwen4-35B-A3B
    gpus: 2
    tool_parser: qwen4
    reasoning_parser: qwen4
