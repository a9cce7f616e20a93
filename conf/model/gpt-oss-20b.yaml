gpt-oss-20b:
  concurrency: 64
  vllm:
    weights: openai/gpt-oss-20b
    gpus: 1
    tool_parser: openai
    reasoning_parser: openai_gptoss
