qwen-3_7-max:
  label: Qwen-3.7-Max
  id: qwen3.7-max
  base_url: https://dashscope-intl.aliyuncs.com/compatible-mode/v1
  api_key_env: DASHSCOPE_API_KEY
  stream: true
  params:
    parallel_tool_calls: true
  # genai-prices does not list it. This is the Singapore price in LiteLLM's list. The E-Bench paper used half of it.
  price: {input: 2.5, cached: 0.5, output: 7.5}
