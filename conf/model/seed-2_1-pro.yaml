seed-2_1-pro:
  label: Seed-2.1-Pro
  id: doubao-seed-2-1-pro-260628
  base_url: https://ark.cn-beijing.volces.com/api/v3
  api_key_env: ARK_API_KEY
  # genai-prices does not list it. This is the price that the E-Bench paper used.
  price: {input: 0.8863, cached: 0.1773, output: 4.4313}
