qwen3-coder-30b:
  label: Qwen3-Coder-30B-A3B
  concurrency: 64
  vllm:
    weights: Qwen/Qwen3-Coder-30B-A3B-Instruct
    gpus: 2
    tool_parser: qwen3_xml
