glm-4_7-flash:
  label: GLM-4.7-Flash
  concurrency: 64
  vllm:
    weights: zai-org/GLM-4.7-Flash
    gpus: 2
    tool_parser: glm47
    reasoning_parser: glm47
