qwen-3_7-max:
  label: Qwen-3.7-Max
  id: qwen3.7-max
  base_url: https://dashscope-intl.aliyuncs.com/compatible-mode/v1
  api_key_env: DASHSCOPE_API_KEY
  stream: true
  params:
    parallel_tool_calls: true
  # genai-prices does not list it. This is the price that the E-Bench paper used.
  price: {input: 1.25, cached: 0.25, output: 3.75}
